#pragma once

#include <memory>

#include "planners/planning_session.hpp"

namespace flotilla {

/// Answers the setup's stations itself, and shows `vehicles` only the other boats. A station reads
/// at its launch every so often, until the vehicles' work is over.
std::unique_ptr<PlanningSession> with_stations(std::unique_ptr<PlanningSession> vehicles,
                                               const PlanningSetup& setup);

}  // namespace flotilla
