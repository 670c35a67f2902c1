#pragma once

#include "core/planner.hpp"
#include "planners/outputs.hpp"

namespace flotilla::isolines {

/// The plan of the isolines planner with its default options, for another planner to build on.
Result<Plan> search_for_isolines(const PlanRequest& request, Side side, Rng& rng);

}  // namespace flotilla::isolines
