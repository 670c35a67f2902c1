#pragma once

#include "core/result.hpp"
#include "messages/mission/scenario.hpp"

namespace flotilla {

/// Whether the boats can tell where the others are, by GPS or by ranging.
enum class RelativePositions { kKnown, kUnknown };

/// Fails if the mission's planner or its options are unknown, or if the planner refuses the
/// mission.
Result<> check_planner(const Scenario& scenario,
                       RelativePositions positions = RelativePositions::kKnown);

}  // namespace flotilla
