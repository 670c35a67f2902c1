#include "core/model/fitting/thesis_fitter.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/model/fitting/kernels.hpp"
#include "core/water/water_map.hpp"

namespace flotilla {
namespace {

constexpr std::array<std::pair<const char*, gp::Family>, 4> kFamilies{
    {{"squared-exponential", gp::Family::kSquaredExponential},
     {"matern32", gp::Family::kMatern32},
     {"matern52", gp::Family::kMatern52},
     {"rational-quadratic", gp::Family::kRationalQuadratic}}};

constexpr double kFirstLengthsAcross = 10;
/// A composite likelihood needs more readings than this, however low `exact_limit` is set.
constexpr int kMinExactTuningReadings = 100;

double longer_side_m(const Box& box) {
  const Point extent = box.max - box.min;
  return std::max(extent.x, extent.y);
}

}  // namespace

std::vector<OptionSpec> ThesisFitter::option_specs() {
  using Type = OptionSpec::Type;
  std::vector<OptionSpec> specs = common_option_specs();
  specs.push_back({"length_scale_m", Type::kNumber, "", "Fix the length scale", 1e-3, 1e8});
  specs.push_back({"noise_variance", Type::kNumber, "0.01",
                   "The noise, as a share of the readings' variance", 1e-6, 100});
  specs.push_back({"kernel", Type::kText, kFamilies[0].first, "The covariance function"});
  for (const auto& [name, family] : kFamilies) specs.back().choices.emplace_back(name);
  return specs;
}

ThesisFitter::ThesisFitter(Options options, const std::shared_ptr<const WaterMap>& water)
    : ProcessFitter(std::move(options), water),
      choice_{.position = this->options().flag("position"), .time = this->options().flag("time")},
      size_m_(longer_side_m(water->bounds())) {}

gp::KernelSpace ThesisFitter::kernels(const Features& features) const {
  const auto named = std::ranges::find_if(
      kFamilies, [&](const auto& entry) { return options().text("kernel") == entry.first; });
  const bool fixed = options().has("length_scale_m");
  const double length_m =
      fixed ? options().number("length_scale_m") : size_m_ / kFirstLengthsAcross;
  gp::KernelSpace space =
      thesis_kernels(named->second, features.rows(), {length_m, features.duration_s()}, fixed);
  space.centre.noise_variance = options().number("noise_variance");
  return space;
}

void ThesisFitter::train(TrainingSet training, Fit& fit) const {
  const gp::KernelSpace space = kernels(fit.features);
  retune(
      {&space, 1}, training,
      {.max_exact_readings = std::max(options().integer("exact_limit"), kMinExactTuningReadings)},
      fit.history);
  solve(space.at(fit.history.tuning.x), training.readings, size_m_, fit);
  if (fit.tiles) widen_tolerance(unexplained_share(fit), fit.summary);
}

}  // namespace flotilla
