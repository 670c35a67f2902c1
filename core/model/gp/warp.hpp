#pragma once

#include "core/model/gp/matrix.hpp"

namespace flotilla::gp {

/// A rising function that takes skewed values to ones that a Gaussian process suits (Snelson,
/// Rasmussen and Ghahramani, 2003). It is a square root from one end of the readings, and straight
/// beyond that end, so it neither bounds a prediction nor makes one explode.
class Warp {
 public:
  Warp() = default;
  /// A `bend` of 0 is straight. A positive one draws in high values, and a negative one low values.
  /// The warped `values`, which must vary, have mean 0 and deviation 1.
  Warp(double bend, const Row& values);

  [[nodiscard]] Row operator()(const Row& values) const;
  /// The sum of the logarithms of its slopes at `values`.
  [[nodiscard]] double log_jacobian(const Row& values) const;
  [[nodiscard]] double inverse(double warped) const;
  [[nodiscard]] double inverse_slope(double warped) const;

  /// Noise that is even once warped is not so in the readings, so the inverse of a mean is biased.
  /// This shifts the inverse to the mean of readings that scatter so much when warped.
  void remove_bias(double scatter_variance);

 private:
  double side_ = 1;
  double curvature_ = 0;
  double end_ = 0;
  double offset_ = 0;
  double scale_ = 1;
  double shift_ = 0;
};

}  // namespace flotilla::gp
