#pragma once

#include <optional>
#include <span>

#include "messages/scenario.hpp"
#include "planners/session/learning_curve.hpp"

namespace flotilla {

/// The mission's own model, unless another is given, with the options that its `inputs` imply.
Result<Choice> model_choice(const pb::Mission& mission, const std::optional<Choice>& model = {});

CalibrationRule calibration_rule(const pb::Mission& mission);

/// Of all of `samples`, as those among them that are for calibration judge it.
Result<LearningCurve> learning_curve(std::span<const Sample> samples, const Scenario& scenario,
                                     const std::optional<Choice>& model = {});

}  // namespace flotilla
