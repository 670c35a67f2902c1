#pragma once

#include <array>
#include <span>

#include "core/point.hpp"

namespace flotilla::level {

/// One boat's part in a step. This is all that the controller learns of the world.
struct Reading {
  double value = 0;
  Point offset = {};  ///< From the centre of its team.
  Point moved = {};   ///< Since its reading before.
};

/// The field at the centre of a team.
struct State {
  double value = 0;
  Point gradient;  ///< For each metre.
};

/// How the state changes in one step along the contour, uphill on the right, beyond what a plane
/// would give: the value, as a share of the rise across a step; the logarithm of the gradient's
/// length; and the gradient's direction.
struct Change {
  std::array<double, 3> mean = {};
  std::array<double, 9> factor = {};  ///< Times its own transpose, the covariance. By rows.
};

/// The `Change::mean` that takes `from` to `to`, times the steps that `moved` makes along.
std::array<double, 3> change_between(const State& from, const State& to, Point moved,
                                     double step_m);
/// How many steps `moved` makes along the contour; negative with uphill on the left.
double steps_along(const State& from, Point moved, double step_m);

/// A Kalman filter of the state. With a change of no mean it is the cooperative Kalman filter;
/// with the networks' it is the LSTM Kalman filter.
class Filter {
 public:
  /// It knows the value, and nothing of the gradient.
  Filter(double value, double noise_sd, double step_m);

  void predict(Point moved, const Change& change);
  /// Fuses each reading through the row [1, offset]. Returns their negative log likelihood.
  double update(std::span<const Reading> readings);
  /// Fuses a rough prior on the gradient's length, which a boat alone can hardly measure.
  void fuse_slope(double slope);

  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] const std::array<double, 9>& covariance() const { return covariance_; }

 private:
  double fuse(double weight_of_value, Point weights_of_gradient, double measured, double sd);

  State state_;
  std::array<double, 9> covariance_ = {};
  double noise_sd_;
  double step_m_;
};

}  // namespace flotilla::level
