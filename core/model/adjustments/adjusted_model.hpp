#pragma once

#include <memory>
#include <vector>

#include "core/model/model.hpp"

namespace flotilla {

/// A change to a model's predictions, for what a Gaussian process cannot express.
class Adjustment {
 public:
  virtual ~Adjustment() = default;

  /// `prediction.sd` is empty when only the mean is wanted.
  virtual void apply(const ModelInputs& inputs, Prediction& prediction) const = 0;
  /// The factor by which it scales the field at each position, for covariances. Empty means 1.
  [[nodiscard]] virtual std::vector<double> gains(const ModelInputs& /*inputs*/) const {
    return {};
  }
  virtual void describe(ModelSummary& /*summary*/) const {}
  /// As `Model::fine_detail`.
  [[nodiscard]] virtual std::vector<Box> fine_detail() const { return {}; }
};

std::shared_ptr<const Model> adjusted(std::shared_ptr<const Model> model,
                                      std::shared_ptr<const Adjustment> adjustment);

/// The model beneath all adjustments. Null gives null.
const Model* unadjusted(const Model* model);

}  // namespace flotilla
