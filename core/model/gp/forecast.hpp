#pragma once

#include <memory>

#include "core/model/gp/process.hpp"

namespace flotilla::gp {

/// The weighted sum of the posterior variance at fixed targets, as a function of where further
/// readings are taken: the integrated mean squared error of Sacks, Welch, Mitchell and Wynn (1989).
class Forecast {
 public:
  Forecast(std::shared_ptr<const Process> process, const Matrix& targets, Row weights);

  /// `gradient`, unless it is null, gets the derivative by each entry of `planned`.
  double operator()(const Matrix& planned, Matrix* gradient) const;

 private:
  std::shared_ptr<const Process> process_;
  Row weights_;
  Matrix fixed_points_;  ///< The targets, then the readings.
  Matrix explained_;     ///< Of the targets.
  Matrix explained_transposed_;
  double variance_now_ = 0;
};

}  // namespace flotilla::gp
