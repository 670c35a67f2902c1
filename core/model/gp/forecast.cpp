#include "core/model/gp/forecast.hpp"

#include <utility>
#include <vector>

namespace flotilla::gp {
namespace {

/// Prior covariances, with each term's derivative by squared distance.
struct SlopedPrior {
  Matrix covariance;
  std::vector<Matrix> slopes;
};

SlopedPrior sloped_prior(const Kernel& kernel, const Matrix& a, const Matrix& b) {
  SlopedPrior prior{Matrix::Constant(a.cols(), b.cols(), kernel.level_variance), {}};
  Matrix part(a.cols(), b.cols());
  for (const Term& term : kernel.terms) {
    Matrix& slopes = prior.slopes.emplace_back(a.cols(), b.cols());
    squared_distances(term.weights, in(a), in(b), out(part));
    correlate(term.family, term.shape, {part.data(), part.data() + part.size()}, slopes.data());
    prior.covariance += term.variance * part;
  }
  return prior;
}

/// Carries a derivative by the prior covariances of `a` and `b` back to `a`.
Matrix by_first_points(const Kernel& kernel, SlopedPrior prior, const Matrix& by_covariance,
                       const Matrix& a, const Matrix& b) {
  const Index features = a.rows();
  // The spare columns of ones sum each row, and fill out the last vector.
  Matrix others = Matrix::Ones(b.cols(), features / 4 * 4 + 4);
  others.leftCols(features) = b.transpose();
  Matrix gradient = Matrix::Zero(features, a.cols());
  for (std::size_t t = 0; t < kernel.terms.size(); ++t) {
    const Term& term = kernel.terms[t];
    prior.slopes[t].array() *= by_covariance.array();
    const Matrix sums = product(in(prior.slopes[t]), in(others));
    for (Index point = 0; point < a.cols(); ++point) {
      for (Index f = 0; f < features; ++f) {
        gradient(f, point) += 2 * term.variance * term.weights[f] *
                              (a(f, point) * sums(point, features) - sums(point, f));
      }
    }
  }
  return gradient;
}

}  // namespace

Forecast::Forecast(std::shared_ptr<const Process> process, const Matrix& targets, Row weights)
    : process_(std::move(process)),
      weights_(std::move(weights)),
      fixed_points_(side_by_side(targets, process_->inputs())),
      explained_(process_->explained(targets)),
      explained_transposed_(explained_.transpose()),
      variance_now_(weights_.sum() * process_->kernel().variance() -
                    weights_.dot(column_products(explained_, explained_))) {}

double Forecast::operator()(const Matrix& planned, Matrix* gradient) const {
  const Kernel& kernel = process_->kernel();
  const Index stops = planned.cols();
  const Index targets = weights_.size();
  const Index readings = explained_.rows();
  const Matrix points = side_by_side(fixed_points_, planned);
  SlopedPrior prior = sloped_prior(kernel, planned, points);

  const Matrix explained = lower_product(
      process_->whitening(), prior.covariance.middleCols(targets, readings).transpose());
  Matrix with_targets = prior.covariance.leftCols(targets);
  multiply_add(-1, in(explained.transpose()), in(explained_), out(with_targets));
  Matrix among_stops = prior.covariance.rightCols(stops);
  multiply_add(-1, in(explained.transpose()), in(explained), out(among_stops));
  among_stops.diagonal().array() += kernel.noise_variance;
  const Matrix whitening = whitener(std::move(among_stops));
  const Matrix whitened = lower_product(whitening, with_targets);
  const double variance = variance_now_ - weights_.dot(column_products(whitened, whitened));
  if (gradient == nullptr) return variance;

  // The steps above in reverse. `gain` is the weight of each stop in each target's mean.
  const Matrix gain = product(in(whitening.transpose()), in(whitened));
  Matrix by_covariance = Matrix::Zero(stops, points.cols());
  auto by_targets = by_covariance.leftCols(targets);
  auto by_stops = by_covariance.rightCols(stops);
  by_targets = -2 * gain * weights_.asDiagonal();
  multiply_add(-1, in(by_targets), in(Matrix(gain.transpose())), out(by_stops));
  Matrix by_explained = product(in(by_targets), in(explained_transposed_));
  multiply_add(1, in(by_stops), in(Matrix(explained.transpose())), out(by_explained));
  multiply_add(-1, in(by_explained), in(process_->whitening()),
               out(by_covariance.middleCols(targets, readings)));
  by_stops.diagonal().setZero();  // A stop's own variance does not depend on where it is.
  *gradient = by_first_points(kernel, std::move(prior), by_covariance, planned, points);
  return variance;
}

}  // namespace flotilla::gp
