#include "core/model/adjustments/adjusted_model.hpp"

#include <utility>

namespace flotilla {
namespace {

class ScaledForecast final : public VarianceForecast {
 public:
  ScaledForecast(std::unique_ptr<const VarianceForecast> inner, double factor)
      : inner_(std::move(inner)), factor_(factor) {}

  [[nodiscard]] double mean_variance(const ModelInputs& planned,
                                     std::span<Point> gradient) const override {
    const double variance = inner_->mean_variance(planned, gradient);
    for (Point& slope : gradient) slope = slope * factor_;
    return factor_ * variance;
  }

 private:
  std::unique_ptr<const VarianceForecast> inner_;
  double factor_;
};

class AdjustedModel final : public Model {
 public:
  AdjustedModel(std::shared_ptr<const Model> inner, std::shared_ptr<const Adjustment> adjustment)
      : inner_(std::move(inner)), adjustment_(std::move(adjustment)) {}

  [[nodiscard]] const Model* inner() const { return inner_.get(); }

  [[nodiscard]] Prediction predict(const ModelInputs& inputs) const override {
    Prediction prediction = inner_->predict(inputs);
    adjustment_->apply(inputs, prediction);
    return prediction;
  }

  [[nodiscard]] std::vector<double> predict_mean(const ModelInputs& inputs) const override {
    Prediction prediction{inner_->predict_mean(inputs), {}};
    adjustment_->apply(inputs, prediction);
    return std::move(prediction.mean);
  }

  [[nodiscard]] std::shared_ptr<const Model> conditioned_on(
      const ModelInputs& planned) const override {
    return adjusted(inner_->conditioned_on(planned), adjustment_);
  }

  [[nodiscard]] std::vector<double> covariance(const ModelInputs& a,
                                               const ModelInputs& b) const override {
    std::vector<double> entries = inner_->covariance(a, b);
    const std::vector<double> of_a = adjustment_->gains(a);
    const std::vector<double> of_b = adjustment_->gains(b);
    for (std::size_t i = 0; i < of_a.size(); ++i) {
      for (std::size_t j = 0; j < of_b.size(); ++j)
        entries[i * of_b.size() + j] *= of_a[i] * of_b[j];
    }
    return entries;
  }

  [[nodiscard]] std::unique_ptr<const VarianceForecast> forecast(
      const ModelInputs& targets, std::span<const double> weights) const override {
    std::vector<double> scaled = adjustment_->gains(targets);
    if (scaled.empty()) return inner_->forecast(targets, weights);
    double before = 0;
    double after = 0;
    for (std::size_t i = 0; i < scaled.size(); ++i) {
      const double weight = weights.empty() ? 1 : weights[i];
      scaled[i] *= scaled[i] * weight;
      before += weight;
      after += scaled[i];
    }
    return std::make_unique<ScaledForecast>(inner_->forecast(targets, scaled),
                                            before > 0 ? after / before : 0);
  }

  [[nodiscard]] ModelSummary summary() const override {
    ModelSummary summary = inner_->summary();
    adjustment_->describe(summary);
    return summary;
  }

  [[nodiscard]] std::vector<Box> fine_detail() const override {
    std::vector<Box> boxes = inner_->fine_detail();
    for (const Box& box : adjustment_->fine_detail()) boxes.push_back(box);
    return boxes;
  }

 private:
  std::shared_ptr<const Model> inner_;
  std::shared_ptr<const Adjustment> adjustment_;
};

}  // namespace

std::shared_ptr<const Model> adjusted(std::shared_ptr<const Model> model,
                                      std::shared_ptr<const Adjustment> adjustment) {
  return std::make_shared<AdjustedModel>(std::move(model), std::move(adjustment));
}

const Model* unadjusted(const Model* model) {
  while (const auto* outer = dynamic_cast<const AdjustedModel*>(model)) model = outer->inner();
  return model;
}

}  // namespace flotilla
