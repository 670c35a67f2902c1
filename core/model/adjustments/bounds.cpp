#include "core/model/adjustments/bounds.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/model/adjustments/adjusted_model.hpp"
#include "core/point_index.hpp"

namespace flotilla {
namespace {

// In ranges of the readings. A smooth peak between stops passes them by less than the first.
constexpr double kFreeOvershoot = 0.15;
constexpr double kMaxOvershoot = 0.75;

class StatedBounds final : public Adjustment {
 public:
  explicit StatedBounds(const Observations& observations) : traits_(observations.traits) {}

  void apply(const ModelInputs& /*inputs*/, Prediction& prediction) const override {
    for (double& mean : prediction.mean) mean = std::clamp(mean, traits_.lowest, traits_.highest);
    for (std::size_t i = 0; i < prediction.sd.size(); ++i) {
      double& sd = prediction.sd[i];
      if (traits_.detection_limit > 0 && prediction.mean[i] < traits_.detection_limit)
        sd = std::max(sd, traits_.detection_limit / std::sqrt(12.0));  // Of a uniform distribution.
    }
  }

  void describe(ModelSummary& summary) const override {
    summary.lowest = std::clamp(summary.lowest, traits_.lowest, traits_.highest);
    summary.highest = std::clamp(summary.highest, traits_.lowest, traits_.highest);
  }

 private:
  ParameterTraits traits_;
};

class SystematicError final : public Adjustment {
 public:
  explicit SystematicError(double sd) : sd_(sd) {}

  void apply(const ModelInputs& /*inputs*/, Prediction& prediction) const override {
    for (double& sd : prediction.sd) sd = std::hypot(sd, sd_);
  }

 private:
  double sd_;
};

class NonDetects final : public Adjustment {
 public:
  NonDetects(double limit, const Path& below, const Path& above)
      : limit_(limit), below_(below), above_(above) {}

  void apply(const ModelInputs& inputs, Prediction& prediction) const override {
    // So that the map has no step, the cap sets in over this share of the way between readings.
    constexpr double kBlend = 0.1;
    for (std::size_t i = 0; i < prediction.mean.size(); ++i) {
      if (!(prediction.mean[i] > limit_)) continue;
      const double below_m = below_.nearest(inputs.positions[i]).distance_m();
      const double above_m = above_.nearest(inputs.positions[i]).distance_m();
      if (!(below_m < above_m)) continue;
      const double weight = std::min((1 - below_m / above_m) / (2 * kBlend), 1.0);
      const double cut = weight * (prediction.mean[i] - limit_);
      prediction.mean[i] -= cut;
      if (!prediction.sd.empty()) prediction.sd[i] = std::hypot(prediction.sd[i], cut);
    }
  }

 private:
  double limit_;
  PointIndex below_;
  PointIndex above_;
};

class ReadingsRange final : public Adjustment {
 public:
  explicit ReadingsRange(const Observations& observations) {
    const ParameterTraits& traits = observations.traits;
    if (traits.shore_value) least_ = greatest_ = *traits.shore_value;
    for (const double value : observations.values) {
      if (!std::isfinite(value)) continue;
      least_ = std::min(least_, value);
      greatest_ = std::max(greatest_, value);
    }
    if (least_ > greatest_) return;
    if (least_ >= 0 && std::isinf(traits.lowest)) floor_ = 0;
    if (greatest_ <= 0 && std::isinf(traits.highest)) ceiling_ = 0;
  }

  void apply(const ModelInputs& /*inputs*/, Prediction& prediction) const override {
    const double range = greatest_ - least_;
    if (!(range > 0)) return;
    const double room = (kMaxOvershoot - kFreeOvershoot) * range;
    for (std::size_t i = 0; i < prediction.mean.size(); ++i) {
      double& mean = prediction.mean[i];
      const double edge =
          std::clamp(mean, least_ - kFreeOvershoot * range, greatest_ + kFreeOvershoot * range);
      if (std::abs(mean - edge) > 0) {
        mean = edge + room * std::tanh((mean - edge) / room);
        // The 95% interval then reaches back to the edge.
        if (!prediction.sd.empty()) {
          const double beyond =
              std::clamp(mean, floor_, ceiling_) - std::clamp(edge, floor_, ceiling_);
          prediction.sd[i] = std::hypot(prediction.sd[i], beyond / 2);
        }
      }
      mean = std::clamp(mean, floor_, ceiling_);
    }
  }

  void describe(ModelSummary& summary) const override {
    summary.lowest = floor_;
    summary.highest = ceiling_;
  }

 private:
  double least_ = HUGE_VAL;
  double greatest_ = -HUGE_VAL;
  double floor_ = -HUGE_VAL;
  double ceiling_ = HUGE_VAL;
};

}  // namespace

std::shared_ptr<const Model> within_stated_bounds(std::shared_ptr<const Model> model,
                                                  const Observations& observations) {
  return adjusted(std::move(model), std::make_shared<StatedBounds>(observations));
}

std::shared_ptr<const Model> with_systematic_error(std::shared_ptr<const Model> model, double sd) {
  return sd > 0 ? adjusted(std::move(model), std::make_shared<SystematicError>(sd)) : model;
}

std::shared_ptr<const Model> below_limit_by_non_detects(std::shared_ptr<const Model> model,
                                                        const Observations& observations) {
  const double limit = observations.traits.detection_limit;
  if (limit == 0) return model;
  Path below;
  Path above;
  for (std::size_t i = 0; i < observations.values.size(); ++i) {
    const Point position = observations.inputs.positions[i];
    if (std::isfinite(observations.values[i] + dot(position, position)))
      (observations.values[i] < limit ? below : above).push_back(position);
  }
  if (below.empty()) return model;
  return adjusted(std::move(model), std::make_shared<NonDetects>(limit, below, above));
}

std::shared_ptr<const Model> near_the_readings(std::shared_ptr<const Model> model,
                                               const Observations& observations) {
  return adjusted(std::move(model), std::make_shared<ReadingsRange>(observations));
}

}  // namespace flotilla
