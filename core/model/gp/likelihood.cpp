#include "core/model/gp/likelihood.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace flotilla::gp {
namespace {

/// Pairs (i, j) with j < i are numbered row by row; this is the first of row i.
Index first_pair(Index i) { return i * (i - 1) / 2; }

}  // namespace

KernelGradient zero_gradient(Kernel kernel) {
  kernel.noise_variance = kernel.level_variance = 0;
  for (Term& term : kernel.terms) {
    term.variance = term.shape = 0;
    std::ranges::fill(term.weights, 0);
  }
  return kernel;
}

Likelihood::Likelihood(const Readings& readings)
    : values_(readings.values), gaps_(readings.inputs.rows(), first_pair(readings.size())) {
  for (Index feature = 0; feature < gaps_.rows(); ++feature) {
    const auto inputs = readings.inputs.row(feature).array();
    for (Index i = 1; i < readings.size(); ++i) {
      gaps_.row(feature).segment(first_pair(i), i) = (inputs.head(i) - inputs(i)).square();
    }
  }
}

Matrix Likelihood::covariance(const Kernel& kernel) {
  const Index pairs = gaps_.cols();
  Row packed = Row::Constant(pairs, kernel.level_variance);
  correlations_.resize(kernel.terms.size(), Matrix(3, pairs));
  for (std::size_t t = 0; t < kernel.terms.size(); ++t) {
    const Term& term = kernel.terms[t];
    auto values = correlations_[t].row(0);
    values.setZero();
    multiply_add(1, in(Row::Map(term.weights.data(), gaps_.rows())), in(gaps_), out(values));
    correlate(term.family, term.shape, {values.data(), values.data() + pairs},
              values.data() + pairs, values.data() + 2 * pairs);
    packed += term.variance * values;
  }
  Matrix result = Matrix::Zero(values_.size(), values_.size());
  for (Index i = 0; i < result.rows(); ++i) {
    result.col(i).head(i) = packed.segment(first_pair(i), i);
    result(i, i) = kernel.variance() + kernel.noise_variance;
  }
  return result;
}

void Likelihood::add_gradient(const Kernel& kernel, const Row& sensitivity,
                              KernelGradient& gradient) const {
  for (std::size_t t = 0; t < kernel.terms.size(); ++t) {
    const Term& term = kernel.terms[t];
    Term& slopes = gradient.terms[t];
    slopes.variance += term.variance * sensitivity.dot(correlations_[t].row(0));
    if (term.family == Family::kRationalQuadratic) {
      slopes.shape += term.variance * sensitivity.dot(correlations_[t].row(2));
    }
    const Row by_distance = sensitivity.cwiseProduct(correlations_[t].row(1));
    for (Index feature = 0; feature < gaps_.rows(); ++feature) {
      const double weight = term.weights[feature];
      if (weight == 0) continue;
      slopes.weights[feature] += term.variance * weight * by_distance.dot(gaps_.row(feature));
    }
  }
}

double Likelihood::operator()(const Kernel& kernel, KernelGradient& gradient) {
  const std::optional<Matrix> whitening = inverse_cholesky(covariance(kernel));
  if (!whitening) return -std::numeric_limits<double>::infinity();
  const Matrix whitened = product(in(*whitening), in(values_.transpose()));
  coefficients_ = product(in(whitened.transpose()), in(*whitening));
  const Matrix precision = lower_gram(*whitening);

  // The derivative by each entry of the kernel matrix: Rasmussen and Williams, equation 5.9.
  Row of_pairs(gaps_.cols());
  for (Index i = 1; i < values_.size(); ++i) {
    of_pairs.segment(first_pair(i), i) =
        coefficients_[i] * coefficients_.head(i) - precision.row(i).head(i);
  }
  const Row of_diagonal = (coefficients_.cwiseAbs2() - precision.diagonal().transpose()) / 2;
  add_gradient(kernel, of_pairs, gradient);
  for (std::size_t t = 0; t < kernel.terms.size(); ++t) {
    gradient.terms[t].variance += kernel.terms[t].variance * of_diagonal.sum();
  }
  gradient.noise_variance += kernel.noise_variance * of_diagonal.sum();

  double value = -whitened.squaredNorm() / 2;
  for (Index i = 0; i < values_.size(); ++i) {
    value += std::log((*whitening)(i, i) / std::sqrt(2 * std::numbers::pi));
  }
  return value;
}

}  // namespace flotilla::gp
