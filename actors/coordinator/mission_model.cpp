#include "actors/coordinator/mission_model.hpp"

#include "messages/convert.hpp"

namespace flotilla {

Result<Choice> model_choice(const pb::Mission& mission, const std::optional<Choice>& model) {
  Choice choice = model ? *model
                        : FLOTILLA_TRY(mission_model(from_message(mission.planner()),
                                                     from_message(mission.model())));
  if (mission.inputs() == pb::Mission::COVARIATES) choice.options.try_emplace("position", "false");
  // The edge of a field is no shore.
  const bool on_land = !mission.covariates().empty() || mission.has_terrain();
  if (on_land && choice.name == "default") choice.options.try_emplace("shoreline", "false");
  return choice;
}

CalibrationRule calibration_rule(const pb::Mission& mission) {
  const pb::CalibrationSettings& settings = mission.calibration();
  CalibrationRule rule{settings.check_every(), settings.patience(), settings.least_gain()};
  if (settings.has_target_r2()) rule.target_r2 = settings.target_r2();
  return rule;
}

}  // namespace flotilla
