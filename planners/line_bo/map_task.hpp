#pragma once

#include <cstddef>

#include "core/planner.hpp"

namespace flotilla {

/// The next task of a boat that has no improvement left to seek: the default planner's, for a map
/// of one parameter. It stops about every `step_m`.
Result<Task> map_task(const PlanRequest& request, const BoatView& boat, std::size_t parameter,
                      double step_m, Rng& rng);

}  // namespace flotilla
