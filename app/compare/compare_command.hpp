#pragma once

#include "app/command.hpp"
#include "app/compare/request.hpp"

namespace flotilla::compare {

/// What the flags of `flotilla compare` ask for.
Result<Request> read_request(const Arguments& arguments);

}  // namespace flotilla::compare
