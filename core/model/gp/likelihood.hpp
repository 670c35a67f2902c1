#pragma once

#include <utility>
#include <vector>

#include "core/model/gp/process.hpp"

namespace flotilla::gp {

/// The derivatives of a log likelihood by the logarithm of each number in a kernel, held in the
/// place of that number.
using KernelGradient = Kernel;

/// The log marginal likelihood of some readings, as a function of the kernel.
class Likelihood {
 public:
  explicit Likelihood(const Readings& readings);

  /// Adds its derivatives to `gradient`. Minus infinity where the kernel matrix is singular.
  double operator()(const Kernel& kernel, KernelGradient& gradient);

  /// For the same inputs.
  void set_values(Row values) { values_ = std::move(values); }
  /// Minus the derivative by each value, at the latest evaluation.
  [[nodiscard]] const Row& coefficients() const { return coefficients_; }

 private:
  Matrix covariance(const Kernel& kernel);
  void add_gradient(const Kernel& kernel, const Row& sensitivity, KernelGradient& gradient) const;

  Row values_;
  Row coefficients_;
  Matrix gaps_;  ///< For each feature, the squared difference within each pair of readings.
  /// For each term, by pair: its correlation, and that one's slopes by distance and by shape.
  std::vector<Matrix> correlations_;
};

/// A gradient of zeros for kernels of this form.
KernelGradient zero_gradient(Kernel kernel);

}  // namespace flotilla::gp
