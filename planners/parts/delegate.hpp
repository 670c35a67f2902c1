#pragma once

#include "core/options.hpp"
#include "core/planner.hpp"

namespace flotilla {

/// The plan of another registered planner.
Result<Plan> delegate(const Choice& planner, const PlanRequest& request, Rng& rng);

}  // namespace flotilla
