#pragma once

#include <vector>

#include "core/model/gp/matrix.hpp"

/// Gaussian-process regression (Rasmussen and Williams, 2006, chapters 2 and 5). Inputs are
/// matrices with one row a feature and one column a point.
namespace flotilla::gp {

struct Term {
  Family family = Family::kSquaredExponential;
  double variance = 1;
  double shape = 1;             ///< The rational quadratic's alpha.
  std::vector<double> weights;  ///< 1 / length scale squared, for each feature; 0 ignores it.
};

/// A sum of stationary terms.
struct Kernel {
  std::vector<Term> terms;
  double noise_variance = 0;
  double level_variance = 0;  ///< Of the unknown constant mean.

  /// Of the field at one point.
  [[nodiscard]] double variance() const;
  /// One row for each point of `a`, one column for each of `b`.
  [[nodiscard]] Matrix between(const View<const double>& a, const View<const double>& b) const;
};

struct Readings {
  Matrix inputs;
  Row values;
  Row error_variances = {};  ///< One a value, in place of the kernel's noise; or none.

  [[nodiscard]] Index size() const { return values.size(); }
};

/// The columns of `left`, then those of `right`.
Matrix side_by_side(const Matrix& left, const Matrix& right);

/// `inverse_cholesky` of a covariance matrix, with as little added to the diagonal as rounding
/// makes necessary.
Matrix whitener(Matrix covariance);

/// The exact posterior under a fixed kernel.
class Process {
 public:
  Process(Kernel kernel, const Readings& readings);

  [[nodiscard]] const Kernel& kernel() const { return kernel_; }
  [[nodiscard]] const Matrix& inputs() const { return inputs_; }
  [[nodiscard]] const Matrix& whitening() const { return whitening_; }

  /// Writes one value a point to `means`, and to `variances` unless it is null.
  void predict(const Matrix& points, double* means, double* variances) const;
  /// E such that the posterior covariance of points a and b is the prior's less E(a)' E(b).
  [[nodiscard]] Matrix explained(const Matrix& points) const;
  [[nodiscard]] Matrix covariance(const Matrix& a, const Matrix& b) const;
  /// With readings at `points` that come out just as predicted.
  [[nodiscard]] Process conditioned_on(const Matrix& points) const;
  /// The mean squared error of predicting each reading from all the others.
  [[nodiscard]] double leave_one_out_error() const;

 private:
  Kernel kernel_;
  Matrix inputs_;
  Matrix whitening_;
  Row coefficients_;
};

}  // namespace flotilla::gp
