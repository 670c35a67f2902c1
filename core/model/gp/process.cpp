#include "core/model/gp/process.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace flotilla::gp {
namespace {

constexpr Index kBatch = 40;  // Points at a time, so that their covariances stay in the cache.
constexpr Index kChunk = 2048;

}  // namespace

double Kernel::variance() const {
  double total = level_variance;
  for (const Term& term : terms) total += term.variance;
  return total;
}

Matrix Kernel::between(const View<const double>& a, const View<const double>& b) const {
  Matrix sum = Matrix::Constant(a.columns, b.columns, level_variance);
  const Index step = std::max<Index>(1, kChunk / std::max<Index>(1, b.columns));
  Matrix part;
  for (Index first = 0; first < a.columns; first += step) {
    part.resize(std::min(step, a.columns - first), b.columns);
    for (const Term& term : terms) {
      squared_distances(term.weights, {a.data + first, a.rows, part.rows(), a.row_step}, b,
                        out(part));
      correlate(term.family, term.shape, {part.data(), part.data() + part.size()});
      sum.middleRows(first, part.rows()) += term.variance * part;
    }
  }
  return sum;
}

Matrix side_by_side(const Matrix& left, const Matrix& right) {
  Matrix both(right.rows(), left.cols() + right.cols());
  both.leftCols(left.cols()) = left;
  both.rightCols(right.cols()) = right;
  return both;
}

Matrix whitener(Matrix covariance) {
  for (int exponent = -12; exponent < 3; exponent += 2) {
    if (std::optional<Matrix> inverse = inverse_cholesky(covariance)) return std::move(*inverse);
    covariance.diagonal().array() += std::pow(10.0, exponent);
  }
  return Matrix::Zero(covariance.rows(), covariance.cols());  // Learn nothing from such readings.
}

Process::Process(Kernel kernel, const Readings& readings)
    : kernel_(std::move(kernel)), inputs_(readings.inputs) {
  Matrix covariance = kernel_.between(in(inputs_), in(inputs_));
  if (readings.error_variances.size() == 0) {
    covariance.diagonal().array() += kernel_.noise_variance;
  } else {
    covariance.diagonal() += readings.error_variances;
  }
  whitening_ = whitener(std::move(covariance));
  const Matrix whitened = product(in(whitening_), in(readings.values.transpose()));
  coefficients_ = product(in(whitened.transpose()), in(whitening_));
}

void Process::predict(const Matrix& points, double* means, double* variances) const {
  for (Index first = 0; first < points.cols(); first += kBatch) {
    const Index count = std::min(kBatch, points.cols() - first);
    const Matrix prior = kernel_.between(in(inputs_), in(points.middleCols(first, count)));
    Row::Map(means + first, count) = product(in(coefficients_), in(prior));
    if (variances == nullptr) continue;
    const Matrix whitened = lower_product(whitening_, prior);
    Row::Map(variances + first, count) =
        (kernel_.variance() - column_products(whitened, whitened).array()).max(0);
  }
}

Matrix Process::explained(const Matrix& points) const {
  return lower_product(whitening_, kernel_.between(in(inputs_), in(points)));
}

Matrix Process::covariance(const Matrix& a, const Matrix& b) const {
  Matrix result = kernel_.between(in(a), in(b));
  const Matrix of_a = explained(a);
  multiply_add(-1, in(of_a.transpose()), in(explained(b)), out(result));
  return result;
}

Process Process::conditioned_on(const Matrix& points) const {
  const Index known = inputs_.cols();
  const Index added = points.cols();
  Matrix unexplained = covariance(points, points);
  unexplained.diagonal().array() += kernel_.noise_variance;
  const Matrix corner = whitener(std::move(unexplained));
  const Matrix of_points = explained(points);

  Process result = *this;
  result.inputs_ = side_by_side(inputs_, points);
  result.coefficients_ = side_by_side(coefficients_, Matrix::Zero(1, added));
  result.whitening_.setZero(known + added, known + added);
  result.whitening_.topLeftCorner(known, known) = whitening_;
  result.whitening_.bottomRightCorner(added, added) = corner;
  multiply_add(-1, in(corner), in(product(in(of_points.transpose()), in(whitening_))),
               out(result.whitening_.bottomLeftCorner(added, known)));
  return result;
}

// Rasmussen and Williams, equation 5.12.
double Process::leave_one_out_error() const {
  if (coefficients_.size() == 0) return kernel_.variance();
  return coefficients_.cwiseQuotient(column_products(whitening_, whitening_)).cwiseAbs2().mean();
}

}  // namespace flotilla::gp
