#pragma once

#include <cstddef>

#include "core/planner.hpp"
#include "planners/parts/tours.hpp"

namespace flotilla {

/// The next task of a boat that has no improvement left to seek: the default planner's, for a map
/// of one parameter. `tours` holds where every boat means to stop, and gets this boat's new course.
Result<Task> map_task(const PlanRequest& request, BoatView boat, std::size_t parameter,
                      double step_m, Tours& tours, Rng& rng);

}  // namespace flotilla
