#pragma once

// The messages of memory.proto, for a planner that puts them in a message of its own.

#include "planners/parts/memory.hpp"
#include "planners/parts/memory.pb.h"
#include "planners/parts/tours.hpp"

namespace flotilla {

memory::Points to_memory(const Path& points);
memory::BoatTours to_memory(const Tours& tours);
Path from_memory(const memory::Points& message);
Tours from_memory(const memory::BoatTours& message);

}  // namespace flotilla
