#pragma once

#include <algorithm>

#include "core/planner.hpp"
#include "planners/parts/tours.hpp"

namespace flotilla::soil {

/// Whether the memory names just the request's boats. The name "" is no boat's, and always there.
inline bool has_same_boats(const Tours& memory, const PlanRequest& request) {
  return memory.size() == request.boats.size() + 1 && memory.contains("") &&
         std::ranges::all_of(request.boats,
                             [&](const BoatView& boat) { return memory.contains(boat.name); });
}

/// A memory of the request's boats, with no places.
inline Tours roll_call(const PlanRequest& request) {
  Tours memory{{"", {}}};
  for (const BoatView& boat : request.boats) memory[boat.name];
  return memory;
}

/// Whether `place` is a site that has been measured since it was chosen.
inline bool is_measured(const PlanRequest& request, Point place) {
  return !request.sites.empty() && std::ranges::find(request.sites, place) == request.sites.end();
}

}  // namespace flotilla::soil
