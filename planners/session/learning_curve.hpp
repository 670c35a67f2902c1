#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/model/survey_fitter.hpp"
#include "planners/planning_session.hpp"

namespace flotilla {

/// Over the places where the truth is not NaN. NaN if it is the same at all of them.
double r_squared(std::span<const double> truth, std::span<const double> predicted);

/// How the models improve as samples arrive, as the calibration sensors score them.
class LearningCurve {
 public:
  /// The models of the first so many samples. Each list has an item for each parameter.
  struct Check {
    std::size_t samples = 0;
    std::vector<std::shared_ptr<const Model>> models = {};
    std::vector<double> r2 = {};
    std::vector<double> mean_error = {};

    /// Over the parameters that have one, or NaN.
    [[nodiscard]] double mean_r2() const;
  };

  LearningCurve(SurveyFitter fitter, CalibrationRule rule);

  /// Both lists may only grow. The first check is of the samples from before the mission. With
  /// `to_the_end`, the last one is of all samples, whether or not it is due.
  void extend(std::span<const Sample> samples, std::span<const Sample> calibration,
              bool to_the_end = false);

  [[nodiscard]] std::span<const Check> checks() const { return checks_; }
  /// The check with the highest R², or else the last. There must be one.
  [[nodiscard]] const Check& best(std::size_t parameter) const;
  /// The number of samples at which the rule first said to stop.
  [[nodiscard]] std::optional<std::size_t> stop_at() const;

 private:
  void add_check(std::span<const Sample> samples);
  void score(Check& check, std::span<const Sample> calibration) const;

  SurveyFitter fitter_;
  CalibrationRule rule_;
  std::vector<Check> checks_;
  std::size_t calibration_samples_ = 0;  ///< How many calibration samples the scores rest on.
};

}  // namespace flotilla
