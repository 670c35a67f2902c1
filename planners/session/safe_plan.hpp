#pragma once

#include "planners/planning_session.hpp"

namespace flotilla {

/// Repairs any planner's answer until it keeps the promises of `PlanningSession::plan`.
/// The request's boats must have their true range, not one shortened for the mission's duration.
CheckedPlan make_safe(const PlanRequest& request, Plan plan, Rng& rng);

}  // namespace flotilla
