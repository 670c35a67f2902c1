#pragma once

#include <optional>

#include "messages/mission/scenario.hpp"
#include "planners/planning_session.hpp"

namespace flotilla {

/// The mission's own model, unless another is given, with the options that its `inputs` imply.
Result<Choice> model_choice(const pb::Mission& mission, const std::optional<Choice>& model = {});

/// One a parameter.
std::vector<ParameterTraits> parameter_traits(const pb::Mission& mission);

CalibrationRule calibration_rule(const pb::Mission& mission);

PlanningSetup planning_setup(const Scenario& scenario);

}  // namespace flotilla
