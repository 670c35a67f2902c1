#include "core/model/fitting/default_fitter.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/model/adjustments/bounds.hpp"
#include "core/model/adjustments/hot_spots.hpp"
#include "core/model/fitting/held_out_inflation.hpp"
#include "core/model/fitting/kernels.hpp"
#include "core/water/water_map.hpp"

namespace flotilla {
namespace {

using gp::Index;

constexpr TuningSchedule kScheduleByPlace{.max_exact_readings = 100, .small_survey_growth = 0.04};
/// Covariates bring more hyperparameters, which need more readings.
constexpr TuningSchedule kScheduleWithCovariates{.max_exact_readings = 256,
                                                 .small_survey_growth = 0.04};

/// An empirical formula, fitted so that 95% intervals hold on the fields of docs/models.md.
VarianceInflation inflation_for(double readings, double unexplained) {
  return {
      .everywhere = 1 + 2 / std::max(readings, 2.0) + std::min(0.38, 1.3 * std::cbrt(unexplained)),
      .at_shore = (3 + 300 / std::max(readings, 15.0)) * std::pow(unexplained, 1.5)};
}

/// Tuning on small groups misses rare close readings that disagree. A map that passed through both
/// would swing wildly in the gap beside them, so half of such misses count as noise.
void raise_noise_to_nugget(const gp::Readings& readings, FitHistory& history, gp::Kernel& kernel) {
  if (!history.least_noise_variance) {
    history.least_noise_variance = gp::excess_neighbour_error(kernel, readings) / 2;
  }
  kernel.noise_variance = std::max(kernel.noise_variance, *history.least_noise_variance);
}

void remove_warp_bias(const gp::Readings& readings, Fit& fit) {
  constexpr Index kMaxResiduals = 1024;
  const auto some = Eigen::seq(0, Eigen::last, 1 + readings.size() / kMaxResiduals);
  const gp::Matrix inputs = readings.inputs(Eigen::all, some);
  gp::Row fitted(inputs.cols());
  // The tiles' overview is too smooth for this: its misses would pass for a bias.
  if (fit.tiles) {
    fit.tiles->predict(inputs, fitted.data(), nullptr);
  } else {
    fit.process->predict(inputs, fitted.data(), nullptr);
  }
  fit.warp.remove_bias(readings.values(some), fitted);
}

}  // namespace

double size_of_m(const WaterMap& water) {
  const Point extent = water.bounds().max - water.bounds().min;
  return std::max(std::sqrt(water.area_m2()), std::max(extent.x, extent.y) / 4);
}

std::vector<OptionSpec> DefaultFitter::option_specs() {
  std::vector<OptionSpec> specs = common_option_specs();
  specs.push_back(
      {"shoreline", OptionSpec::Type::kFlag, "true",
       "Use distance from shore and ways round land; false if the outline is no shore"});
  specs.push_back({"sharing", OptionSpec::Type::kFlag, "true",
                   "Borrow the readings of related parameters where this one has none"});
  return specs;
}

DefaultFitter::DefaultFitter(Options options, const std::shared_ptr<const WaterMap>& water)
    : ProcessFitter(std::move(options), water), size_m_(size_of_m(*water)) {}

Relations DefaultFitter::relations(const Observations& observations,
                                   const Relations& earlier) const {
  const bool shares =
      options().flag("sharing") && options().flag("position") && observations.traits.period == 0;
  return shares ? find_relations(observations, size_m_, earlier) : Relations{};
}

FeatureChoice DefaultFitter::feature_choice() const {
  FeatureChoice choice{.position = options().flag("position"), .time = options().flag("time")};
  if (choice.position && options().flag("shoreline")) choice.shoreline = shoreline();
  // Where there is a shore, it gives the field its grain.
  choice.diagonals = choice.position && !choice.shoreline;
  return choice;
}

std::shared_ptr<const Model> DefaultFitter::fit_scalar(const Observations& observations,
                                                       std::span<const std::uint8_t> lender_of,
                                                       const FitFunction& fit_field,
                                                       const Model* previous) const {
  // A peak is drawn by position alone, so it cannot stand for a reading at one time or depth.
  const bool by_position = options().flag("position") && !options().flag("time") &&
                           observations.inputs.covariates.empty();
  if (!by_position) return near_the_readings(fit_field(observations), observations);
  const auto model = fit_with_hot_spots(observations, lender_of, fit_field, previous == nullptr);
  return below_limit_by_non_detects(near_the_readings(model, observations), observations);
}

void DefaultFitter::train(TrainingSet training, Fit& fit) const {
  const FeatureRows& rows = fit.features.rows();
  const std::vector<gp::KernelSpace> spaces =
      default_kernels(rows, {size_m_, fit.features.duration_s()});
  const TuningSchedule& schedule =
      rows.covariates.empty() ? kScheduleByPlace : kScheduleWithCovariates;
  retune(spaces, training, schedule, fit.history);
  const gp::KernelSpace& space = spaces[fit.history.space];

  gp::Readings& readings = training.readings;
  gp::Kernel kernel = space.at(fit.history.tuning.x);
  fit.warp = space.warp_at(fit.history.tuning.x, readings.values);
  readings.values = fit.warp(readings.values);
  if (training.varies && readings.size() > schedule.max_exact_readings) {
    raise_noise_to_nugget(readings, fit.history, kernel);
  }
  solve(kernel, readings, size_m_, fit);
  if (training.varies) remove_warp_bias(readings, fit);
  const double unexplained = unexplained_share(fit);
  widen_tolerance(unexplained, fit.summary);
  fit.inflation = inflation_for(static_cast<double>(fit.summary.readings), unexplained);

  const bool is_dense = readings.size() > kScheduleByPlace.max_exact_readings ||
                        (!rows.position.empty() && follows_a_track(readings));
  if (!training.varies || !is_dense) return;
  std::optional<HeldOutInflation>& held_out = fit.history.held_out;
  if (!held_out)
    held_out = held_out_inflation(kernel, fit.warp, readings, fit.inflation.everywhere);
  fit.inflation.everywhere += held_out->factor;
  fit.inflation.floor = held_out->floor / fit.inflation.everywhere;
}

}  // namespace flotilla
