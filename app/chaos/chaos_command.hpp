#pragma once

#include "app/chaos/chaos.hpp"
#include "app/command.hpp"

namespace flotilla::chaos {

/// What the flags of `flotilla chaos` ask for.
Result<Request> read_request(const Arguments& arguments);

}  // namespace flotilla::chaos
