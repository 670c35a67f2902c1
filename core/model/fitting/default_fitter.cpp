#include "core/model/fitting/default_fitter.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/model/fitting/kernels.hpp"
#include "core/water/water_map.hpp"

namespace flotilla {
namespace {

using gp::Index;

constexpr TuningSchedule kScheduleByPlace{.max_exact_readings = 100, .small_survey_growth = 0.04};
/// Covariates bring more hyperparameters, which need more readings.
constexpr TuningSchedule kScheduleWithCovariates{.max_exact_readings = 256,
                                                 .small_survey_growth = 0.04};

/// A river's size is taken from its length, and a lake's from its area.
double size_of_m(const WaterMap& water) {
  const Point extent = water.bounds().max - water.bounds().min;
  return std::max(std::sqrt(water.area_m2()), std::max(extent.x, extent.y) / 4);
}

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
    history.least_noise_variance = gp::neighbour_error(kernel, readings) / 2;
  }
  kernel.noise_variance = std::max(kernel.noise_variance, *history.least_noise_variance);
}

void remove_warp_bias(const gp::Readings& readings, Fit& fit) {
  constexpr Index kMaxResiduals = 1024;
  const auto some = Eigen::seq(0, Eigen::last, 1 + readings.size() / kMaxResiduals);
  const gp::Matrix inputs = readings.inputs(Eigen::all, some);
  gp::Row fitted(inputs.cols());
  fit.joint_process()->predict(inputs, fitted.data(), nullptr);
  fit.warp.remove_bias((readings.values(some) - fitted).cwiseAbs2().mean());
}

}  // namespace

std::vector<OptionSpec> DefaultFitter::option_specs() {
  std::vector<OptionSpec> specs = common_option_specs();
  specs.push_back(
      {"shoreline", OptionSpec::Type::kFlag, "true",
       "Use distance from shore and ways round land; false if the outline is no shore"});
  return specs;
}

DefaultFitter::DefaultFitter(Options options, std::shared_ptr<const WaterMap> water)
    : ProcessFitter(std::move(options)), water_(std::move(water)), size_m_(size_of_m(*water_)) {}

/// The shoreline takes some milliseconds to analyse, so that waits for the first fit.
const FeatureChoice& DefaultFitter::feature_choice() const {
  std::call_once(chosen_, [&] {
    choice_ = {.position = options().flag("position"), .time = options().flag("time")};
    if (choice_.position && options().flag("shoreline")) {
      choice_.shoreline = std::make_shared<Shoreline>(water_);
    }
  });
  return choice_;
}

void DefaultFitter::train(TrainingSet training, Fit& fit) const {
  const gp::KernelSpace space =
      default_kernels(fit.features.rows(), {size_m_, fit.features.duration_s()});
  const TuningSchedule& schedule =
      fit.features.rows().covariates.empty() ? kScheduleByPlace : kScheduleWithCovariates;
  retune(space, training, schedule, fit.history);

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
}

}  // namespace flotilla
