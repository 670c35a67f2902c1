// As in section 3 of "Active Learning for Efficient Soil Monitoring in Large Terrain with
// Heterogeneous Sensor Network" (2023).

#include "planners/session/learning_curve.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace flotilla {
namespace {

/// Of `term(i)` over those below `count` for which it is not NaN.
template <class Term>
double mean_of(std::size_t count, const Term& term) {
  double sum = 0;
  double known = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double value = term(i);
    if (std::isnan(value)) continue;
    sum += value;
    ++known;
  }
  return known > 0 ? sum / known : NAN;
}

}  // namespace

double r_squared(std::span<const double> truth, std::span<const double> predicted) {
  const auto square = [](double value) { return value * value; };
  const double mean = mean_of(truth.size(), [&](std::size_t i) { return truth[i]; });
  const double variance = mean_of(truth.size(), [&](auto i) { return square(truth[i] - mean); });
  const double error =
      mean_of(truth.size(), [&](auto i) { return square(truth[i] - predicted[i]); });
  return variance > 0 ? 1 - error / variance : NAN;
}

double LearningCurve::Check::mean_r2() const {
  return mean_of(r2.size(), [&](std::size_t parameter) { return r2[parameter]; });
}

LearningCurve::LearningCurve(SurveyFitter fitter, CalibrationRule rule)
    : fitter_(std::move(fitter)), rule_(rule) {}

void LearningCurve::extend(std::span<const Sample> samples, std::span<const Sample> calibration,
                           bool to_the_end) {
  // Checks thin out past 20 times their spacing, so that all cost a few times the last one.
  constexpr std::size_t kGrowthBetweenChecks = 20;
  const auto next_due = [&]() -> std::size_t {
    if (checks_.empty()) {
      const auto first = std::ranges::find_if(samples, [](auto& one) { return one.time_s > 0; });
      return std::max<std::size_t>(first - samples.begin(), rule_.check_every);
    }
    const std::size_t last = checks_.back().samples;
    return last + std::max(rule_.check_every, last / kGrowthBetweenChecks);
  };
  while (next_due() <= samples.size()) add_check(samples.first(next_due()));
  if (to_the_end && (checks_.empty() || checks_.back().samples < samples.size()))
    add_check(samples);

  const bool new_calibration =
      std::exchange(calibration_samples_, calibration.size()) != calibration.size();
  for (Check& check : checks_) {
    if (new_calibration || check.r2.empty()) score(check, calibration);
  }
}

void LearningCurve::add_check(std::span<const Sample> samples) {
  checks_.push_back({samples.size(),
                     fitter_.fit_all(samples, checks_.empty() ? Models{} : checks_.back().models)});
}

void LearningCurve::score(Check& check, std::span<const Sample> calibration) const {
  check.r2.clear();
  check.mean_error.clear();
  const SampleColumns judges(check.models.size(), calibration);
  for (std::size_t parameter = 0; parameter < check.models.size(); ++parameter) {
    const std::vector<double>& truth = judges.values[parameter];
    const std::vector<double> predicted =
        check.models[parameter]->predict_mean(judges.inputs.view());
    check.r2.push_back(r_squared(truth, predicted));
    check.mean_error.push_back(mean_of(
        predicted.size(), [&](std::size_t i) { return std::abs(truth[i] - predicted[i]); }));
  }
}

const LearningCurve::Check& LearningCurve::best(std::size_t parameter) const {
  const Check* best = &checks_.back();
  for (const Check& check : checks_) {
    if (check.r2[parameter] > best->r2[parameter]) best = &check;
  }
  return *best;
}

std::optional<std::size_t> LearningCurve::stop_at() const {
  double best_r2 = -HUGE_VAL;
  std::size_t best_at = 0;
  for (const Check& check : checks_) {
    const double r2 = check.mean_r2();
    if (std::isnan(r2)) continue;
    if (r2 >= rule_.target_r2.value_or(HUGE_VAL)) return check.samples;
    if (r2 > best_r2 + rule_.least_gain) {
      best_r2 = r2;
      best_at = check.samples;
    }
    if (rule_.patience > 0 && check.samples - best_at >= rule_.patience) return check.samples;
  }
  return std::nullopt;
}

}  // namespace flotilla
