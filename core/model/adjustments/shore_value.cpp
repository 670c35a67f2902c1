#include "core/model/adjustments/shore_value.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "core/model/adjustments/adjusted_model.hpp"

namespace flotilla {
namespace {

/// Dividing a reading by a smaller taper would magnify its errors of value and position too much.
constexpr double kMinDivisor = 0.15;
constexpr std::size_t kMaxReadingsScored = 512;

/// A function of `Shoreline::bowl`.
struct Taper {
  double width = 1;
  double power = 1;

  [[nodiscard]] double at(double bowl) const { return std::tanh(std::pow(bowl / width, power)); }
  [[nodiscard]] double divisor(double bowl) const { return std::max(at(bowl), kMinDivisor); }
};

/// The most likely taper, if the free field is taken as independent normal values.
Taper best_taper(std::span<const double> rises, std::span<const double> bowls) {
  Taper best;
  double least_cost = HUGE_VAL;
  for (const double width : {1.5, 1.0, 0.7, 0.5, 0.35, 0.25}) {
    for (const double power : {1.0, 1.5, 2.0}) {
      const Taper taper{width, power};
      double count = 0;
      double sum = 0;
      double squares = 0;
      double log_jacobian = 0;
      for (std::size_t i = 0; i < rises.size(); i += 1 + rises.size() / kMaxReadingsScored) {
        if (!std::isfinite(rises[i])) continue;
        const double divisor = taper.divisor(bowls[i]);
        ++count;
        sum += rises[i] / divisor;
        squares += std::pow(rises[i] / divisor, 2);
        log_jacobian += std::log(divisor);
      }
      const double cost = count / 2 * std::log(squares - sum * sum / count) + log_jacobian;
      if (!std::isfinite(cost) || cost >= least_cost) continue;
      least_cost = cost;
      best = taper;
    }
  }
  return best;
}

class ShoreTaper final : public Adjustment {
 public:
  ShoreTaper(std::shared_ptr<const Shoreline> shoreline, Taper taper, double shore_value)
      : shoreline_(std::move(shoreline)), taper_(taper), shore_value_(shore_value) {}

  void apply(const ModelInputs& inputs, Prediction& prediction) const override {
    const std::vector<double> tapers = gains(inputs);
    for (std::size_t i = 0; i < tapers.size(); ++i) {
      const double free = prediction.mean[i];
      prediction.mean[i] = shore_value_ + tapers[i] * free;
      if (prediction.sd.empty()) continue;
      // The shape of the slope is a guess wherever no reading lies on it.
      constexpr double kShapeError = 0.3;
      prediction.sd[i] =
          tapers[i] * std::hypot(prediction.sd[i], kShapeError * (1 - tapers[i]) * free);
    }
  }

  [[nodiscard]] std::vector<double> gains(const ModelInputs& inputs) const override {
    std::vector<double> tapers;
    tapers.reserve(inputs.positions.size());
    for (const Point position : inputs.positions)
      tapers.push_back(taper_.at(shoreline_->bowl(position)));
    return tapers;
  }

  void describe(ModelSummary& summary) const override {
    summary.offset += shore_value_;
    summary.shortest_length_m = std::min(summary.shortest_length_m, shoreline_->cell_m());
  }

 private:
  std::shared_ptr<const Shoreline> shoreline_;
  Taper taper_;
  double shore_value_;
};

}  // namespace

std::shared_ptr<const Model> fit_with_shore_value(const Observations& observations,
                                                  std::shared_ptr<const Shoreline> shoreline,
                                                  const FitFunction& fit_free) {
  const double shore_value = observations.traits.shore_value.value();
  std::vector<double> free(observations.values.size());
  std::vector<double> bowls(free.size());
  for (std::size_t i = 0; i < free.size(); ++i) {
    free[i] = observations.values[i] - shore_value;
    bowls[i] = shoreline->bowl(observations.inputs.positions[i]);
  }
  const Taper taper = best_taper(free, bowls);
  for (std::size_t i = 0; i < free.size(); ++i) free[i] /= taper.divisor(bowls[i]);
  return adjusted(fit_free({observations.inputs, free}),
                  std::make_shared<ShoreTaper>(std::move(shoreline), taper, shore_value));
}

}  // namespace flotilla
