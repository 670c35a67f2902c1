#include "core/model/adjustments/direction.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "core/model/adjustments/adjusted_model.hpp"

namespace flotilla {
namespace {

constexpr double kTurnRad = 2 * std::numbers::pi;

/// Turns the component across the mean direction into an angle, given the one along it.
class Angle final : public Adjustment {
 public:
  Angle(std::shared_ptr<const Model> along, double mean_rad, double period)
      : along_(std::move(along)), mean_rad_(mean_rad), period_(period) {}

  void apply(const ModelInputs& inputs, Prediction& prediction) const override {
    const Prediction along = along_->predict(inputs);
    for (std::size_t i = 0; i < along.mean.size(); ++i) {
      const Point vector{along.mean[i], prediction.mean[i]};
      const double turns = (mean_rad_ + angle_rad(vector)) / kTurnRad;
      prediction.mean[i] = period_ * (turns - std::floor(turns));
      if (prediction.sd.empty()) continue;
      // By the delta method, up to the deviation of a direction that is not known at all.
      const double sd_rad =
          std::hypot(vector.x * prediction.sd[i], vector.y * along.sd[i]) / dot(vector, vector);
      prediction.sd[i] = period_ * std::min(sd_rad / kTurnRad, 1 / std::sqrt(12.0));
    }
  }

  [[nodiscard]] std::vector<double> gains(const ModelInputs& inputs) const override {
    std::vector<double> factors(inputs.positions.size(), period_ / kTurnRad);
    return factors;
  }

  void describe(ModelSummary& summary) const override {
    for (double* size : {&summary.scale, &summary.noise_sd, &summary.negligible})
      *size *= period_ / kTurnRad;
    summary.offset = 0;
    summary.lowest = 0;
    summary.highest = period_;
  }

  /// A map must not interpolate across north.
  [[nodiscard]] std::vector<Box> fine_detail() const override {
    return {{{-HUGE_VAL, -HUGE_VAL}, {HUGE_VAL, HUGE_VAL}}};
  }

 private:
  std::shared_ptr<const Model> along_;
  double mean_rad_;
  double period_;
};

}  // namespace

std::shared_ptr<const Model> fit_direction(const Observations& observations,
                                           const FitFunction& fit_component) {
  const double period = observations.traits.period;
  const double mean_rad = mean_direction(observations.values, period) * kTurnRad / period;
  std::vector<double> along;
  std::vector<double> across;
  for (const double value : observations.values) {
    const Point unit = unit_vector(value * kTurnRad / period - mean_rad);
    along.push_back(unit.x);
    across.push_back(unit.y);
  }
  return adjusted(
      fit_component({observations.inputs, across}),
      std::make_shared<Angle>(fit_component({observations.inputs, along}), mean_rad, period));
}

}  // namespace flotilla
