#include "core/level/filter.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <complex>

namespace flotilla::level {
namespace {

using Matrix = Eigen::Matrix<double, 3, 3, Eigen::RowMajor>;

std::complex<double> as_complex(Point point) { return {point.x, point.y}; }

}  // namespace

double steps_along(const State& from, Point moved, double step_m) {
  return cross(unit_vector(angle_rad(from.gradient)), moved) / step_m;
}

std::array<double, 3> change_between(const State& from, const State& to, Point moved,
                                     double step_m) {
  const std::complex<double> spiral = std::log(as_complex(to.gradient) / as_complex(from.gradient));
  const double rise = to.value - from.value - dot(from.gradient + to.gradient, moved) / 2;
  return {rise / (length_m(from.gradient) * step_m), spiral.real(), spiral.imag()};
}

Filter::Filter(double value, double noise_sd, double step_m)
    : state_{value, {}},
      // A sensor that repeats itself exactly must still leave something to divide by.
      noise_sd_(std::max({noise_sd, 1e-6 * std::abs(value), 1e-12})),
      step_m_(step_m) {
  const double unknown_slope = std::max(1e3 * noise_sd_, std::abs(value)) / step_m;
  Matrix::Map(covariance_.data()).diagonal() =
      Eigen::Vector3d(noise_sd_, unknown_slope, unknown_slope).cwiseAbs2();
}

void Filter::predict(Point moved, const Change& change) {
  const double along = steps_along(state_, moved, step_m_);
  // Where the water is flat the gradient must still be free to grow.
  const double slope = std::hypot(length_m(state_.gradient), noise_sd_ / step_m_);
  const Point uphill = unit_vector(angle_rad(state_.gradient)) * slope;
  const Point turn = unit_vector(along * change.mean[2]) * std::exp(along * change.mean[1]);

  // The value rises by the mean of the gradients at both ends, which is exact on a quadratic.
  Matrix by_new_gradient;
  by_new_gradient << 1, moved.x / 2, moved.y / 2, 0, 1, 0, 0, 0, 1;
  Matrix turning;
  turning << 1, moved.x / 2, moved.y / 2, 0, turn.x, -turn.y, 0, turn.y, turn.x;
  Matrix units;
  units << slope * step_m_, 0, 0, 0, uphill.x, -uphill.y, 0, uphill.y, uphill.x;
  const Matrix transition = by_new_gradient * turning;
  const Matrix spread = by_new_gradient * units * Matrix::Map(change.factor.data());

  const Eigen::Vector3d next =
      transition * Eigen::Vector3d(state_.value, state_.gradient.x, state_.gradient.y);
  state_ = {next[0] + along * change.mean[0] * slope * step_m_, {next[1], next[2]}};
  auto covariance = Matrix::Map(covariance_.data());
  covariance = transition * covariance * transition.transpose() + spread * spread.transpose();
}

double Filter::update(std::span<const Reading> readings) {
  constexpr double kRoughness = 0.03;  // No water is a plane, to this share of a step's rise.
  const double sd = std::hypot(noise_sd_, kRoughness * length_m(state_.gradient) * step_m_);
  double negative_log_likelihood = 0;
  for (const Reading& reading : readings)
    negative_log_likelihood += fuse(1, reading.offset, reading.value, sd);
  return negative_log_likelihood;
}

void Filter::fuse_slope(double slope) {
  // Wide, because it errs alike at every step.
  constexpr double kSpread = 0.5;
  fuse(0, unit_vector(angle_rad(state_.gradient)), slope, kSpread * slope);
}

double Filter::fuse(double weight_of_value, Point weights_of_gradient, double measured, double sd) {
  constexpr double kSpikeZ = 4;
  auto covariance = Matrix::Map(covariance_.data());
  const Eigen::Vector3d row(weight_of_value, weights_of_gradient.x, weights_of_gradient.y);
  const double innovation =
      measured - weight_of_value * state_.value - dot(weights_of_gradient, state_.gradient);
  const double predicted_variance = row.dot(covariance * row);
  // A reading far from the prediction counts as a noisier one, so a spike cannot throw the boat.
  const double variance = std::max(predicted_variance + sd * sd, std::pow(innovation / kSpikeZ, 2));

  const Eigen::Vector3d gain = covariance * row / variance;
  state_.value += gain[0] * innovation;
  state_.gradient = state_.gradient + Point{gain[1], gain[2]} * innovation;
  // Joseph's form keeps the covariance positive definite.
  const Matrix kept = Matrix::Identity() - gain * row.transpose();
  covariance = kept * covariance * kept.transpose() +
               gain * gain.transpose() * (variance - predicted_variance);
  return (std::log(variance) + innovation * innovation / variance) / 2;
}

}  // namespace flotilla::level
