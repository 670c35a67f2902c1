#pragma once

#include <map>
#include <string>

#include "core/point.hpp"

namespace flotilla {

/// For each boat, by name, the places that it has still to visit: a planner's memory.
using Tours = std::map<std::string, Path>;

std::string save_tours(const Tours& tours);
/// An empty memory has no tours. Any other that holds none throws `UnreadableMemory`.
Tours load_tours(const std::string& memory);

}  // namespace flotilla
