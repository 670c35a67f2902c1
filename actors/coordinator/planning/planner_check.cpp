#include "actors/coordinator/planning/planner_check.hpp"

#include "messages/convert/convert.hpp"
#include "messages/mission/mission_settings.hpp"
#include "planners/registry.hpp"

namespace flotilla {

Result<> check_planner(const Scenario& scenario, RelativePositions positions) {
  const ChosenPlanner planner =
      FLOTILLA_TRY(look_up_planner(from_message(scenario.mission.planner())));
  return planner.check({.goal = mission_goal(scenario.mission),
                        .has_networks = scenario.networks != nullptr,
                        .knows_relative_positions = positions == RelativePositions::kKnown});
}

}  // namespace flotilla
