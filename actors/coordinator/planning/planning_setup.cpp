#include "actors/coordinator/planning/planning_setup.hpp"

#include "core/model/fitter.hpp"
#include "messages/convert/convert.hpp"
#include "messages/mission/fleet_settings.hpp"
#include "messages/mission/mission_settings.hpp"

namespace flotilla {

Result<Choice> model_choice(const pb::Mission& mission, const std::optional<Choice>& model) {
  Choice choice = model ? *model
                        : FLOTILLA_TRY(mission_model(from_message(mission.planner()),
                                                     from_message(mission.model())));
  if (mission.inputs() == pb::Mission::COVARIATES) choice.options.try_emplace("position", "false");
  // The edge of a field is no shore.
  return ground_of(mission) == Ground::kLand ? without_shoreline(std::move(choice)) : choice;
}

std::vector<ParameterTraits> parameter_traits(const pb::Mission& mission) {
  std::vector<ParameterTraits> all;
  for (const pb::Parameter& parameter : mission.parameters()) {
    ParameterTraits& traits = all.emplace_back();
    if (parameter.has_lowest()) traits.lowest = parameter.lowest();
    if (parameter.has_highest()) traits.highest = parameter.highest();
    if (parameter.has_shore_value()) traits.shore_value = parameter.shore_value();
    traits.detection_limit = parameter.detection_limit();
    traits.period = direction_period(parameter.name() + " " + parameter.unit());
  }
  return all;
}

CalibrationRule calibration_rule(const pb::Mission& mission) {
  const pb::CalibrationSettings& settings = mission.calibration();
  CalibrationRule rule{settings.check_every(), settings.patience(), settings.least_gain()};
  if (settings.has_target_r2()) rule.target_r2 = settings.target_r2();
  return rule;
}

PlanningSetup planning_setup(const Scenario& scenario) {
  const pb::Mission& mission = scenario.mission;
  PlanningSetup setup{.area = scenario.geography.area,
                      .goal = mission_goal(mission),
                      .parameters = static_cast<std::size_t>(mission.parameters_size()),
                      .planner = from_message(mission.planner()),
                      // An unknown planner has no model, and `open` will say so.
                      .model = model_choice(mission).value_or(Choice{}),
                      .seed = mission.seed(),
                      .sites = site_roles(scenario).candidates,
                      .station_every_s = mission.fleet().station_every_s(),
                      .calibration = calibration_rule(mission),
                      .traits = parameter_traits(mission),
                      .screening = mission.screening()};
  for (const pb::BoatSettings& boat : mission.boats()) {
    if (is_station(boat)) setup.stations.push_back(boat.name());
  }
  setup.goal.radio_reach = radio_reach(scenario);
  if (mission.has_target_sd()) setup.target_sd = mission.target_sd();
  return setup;
}

}  // namespace flotilla
