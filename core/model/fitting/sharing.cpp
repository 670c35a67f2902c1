#include "core/model/fitting/sharing.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/model/adjustments/adjusted_model.hpp"

namespace flotilla {
namespace {

/// The mean and deviation of a mixture of two models.
class Mixture final : public Adjustment {
 public:
  Mixture(std::shared_ptr<const Model> other, double share_of_other)
      : other_(std::move(other)), share_(share_of_other) {}

  void apply(const ModelInputs& inputs, Prediction& prediction) const override {
    const Prediction other =
        prediction.sd.empty() ? Prediction{other_->predict_mean(inputs)} : other_->predict(inputs);
    for (std::size_t i = 0; i < prediction.mean.size(); ++i) {
      const double gap = other.mean[i] - prediction.mean[i];
      prediction.mean[i] += share_ * gap;
      if (prediction.sd.empty()) continue;
      prediction.sd[i] =
          std::hypot(std::sqrt(1 - share_) * prediction.sd[i], std::sqrt(share_) * other.sd[i],
                     std::sqrt(share_ * (1 - share_)) * gap);
    }
  }

  void describe(ModelSummary& summary) const override {
    summary.shortest_length_m =
        std::min(summary.shortest_length_m, other_->summary().shortest_length_m);
  }

  [[nodiscard]] std::vector<Box> fine_detail() const override { return other_->fine_detail(); }

 private:
  std::shared_ptr<const Model> other_;
  double share_;
};

class BorrowedCount final : public Adjustment {
 public:
  explicit BorrowedCount(std::size_t count) : count_(count) {}

  void apply(const ModelInputs& /*inputs*/, Prediction& /*prediction*/) const override {}
  void describe(ModelSummary& summary) const override {
    summary.borrowed = std::min(count_, summary.readings);
    summary.readings -= summary.borrowed;
  }

 private:
  std::size_t count_;
};

}  // namespace

PooledValues::PooledValues(const Observations& observations, Relations found)
    : relations(std::move(found)) {
  if (relations.lenders.empty()) return;
  values.assign(observations.values.begin(), observations.values.end());
  lender_of.resize(values.size());
  // Borrowed readings keep a sign that all of its own share.
  const double lowest =
      std::ranges::any_of(values, [](double value) { return value < 0; }) ? -HUGE_VAL : 0;
  const double highest =
      std::ranges::any_of(values, [](double value) { return value > 0; }) ? HUGE_VAL : 0;
  for (std::size_t lender = 0; lender < relations.lenders.size(); ++lender) {
    const Relation& relation = relations.lenders[lender];
    const std::span<const double> column = observations.others[relation.other];
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (std::isfinite(values[row]) || !std::isfinite(column[row])) continue;
      values[row] = std::clamp(relation.intercept + relation.slope * column[row], lowest, highest);
      lender_of[row] = lender + 1;
    }
  }
}

std::shared_ptr<const Model> PooledValues::weighed(
    std::shared_ptr<const Model> model,
    const std::function<std::shared_ptr<const Model>()>& fit_alone) const {
  const std::size_t borrowed = lender_of.size() - std::ranges::count(lender_of, 0);
  if (borrowed == 0) return model;
  model = adjusted(std::move(model), std::make_shared<BorrowedCount>(borrowed));
  if (relations.probability > Relations::kCertainProbability) return model;
  return adjusted(std::move(model),
                  std::make_shared<Mixture>(fit_alone(), 1 - relations.probability));
}

}  // namespace flotilla
