#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/model/screening.hpp"
#include "core/model/survey_fitter.hpp"
#include "core/sample.hpp"
#include "messages/mission/scenario.hpp"
#include "messages/record.pb.h"
#include "planners/session/learning_curve.hpp"

namespace flotilla {

/// A record's samples, judged as a whole. The first three lists run in parallel, in order of
/// arrival.
struct ScreenedSamples {
  std::vector<const pb::StoredEntry*> entries;  ///< Into the record.
  std::vector<Sample> samples;     ///< Flagged readings are NaN, and the rest corrected.
  std::vector<std::string> flags;  ///< Such as "oxygen:spike ph:stuck".
  std::vector<SensorCalibration> calibrations;  ///< One a parameter.
};

ScreenedSamples screen_samples(const pb::Record& record, const Scenario& scenario);

/// The time that a map of these samples is for, unless another is asked for. 0 with none.
double latest_time_s(std::span<const Sample> samples);

bool has_real_boat(const pb::Record& record);

/// The kind of model that the mission maps with, unless another is given. It looks up the mission's
/// covariates by position.
Result<SurveyFitter> mission_fitter(const Scenario& scenario,
                                    const std::optional<Choice>& model = {});

/// Of all of `samples`, as those among them that are for calibration judge it.
Result<LearningCurve> learning_curve(std::span<const Sample> samples, const Scenario& scenario,
                                     const std::optional<Choice>& model = {});

/// One a parameter, by `mission_fitter`. With `keep_best`, the one that calibration samples judge
/// best.
Result<Models> fit_models(std::span<const Sample> samples, const Scenario& scenario,
                          const std::optional<Choice>& model = {});
/// Likewise, with deviations that allow for what the sensors' corrections leave open.
Result<Models> fit_models(const ScreenedSamples& screened, const Scenario& scenario);

}  // namespace flotilla
