#pragma once

#include <vector>

#include "app/command.hpp"
#include "app/map/map_request.hpp"

namespace flotilla::mapping {

std::vector<Flag> map_flags();
/// What the flags of `flotilla map` ask for.
Result<MapRequest> read_request(const Arguments& arguments);

}  // namespace flotilla::mapping
