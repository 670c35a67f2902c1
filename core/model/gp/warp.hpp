#pragma once

#include "core/model/gp/matrix.hpp"

namespace flotilla::gp {

/// A rising function that takes skewed values to ones that a Gaussian process suits (Snelson,
/// Rasmussen and Ghahramani, 2003).
///
/// It is an arcsine, which stabilises a variance that falls towards either end of the readings: a
/// concentration varies little near zero, and a depth little by the shore and on the flat bottom.
/// Beyond the readings it is straight, so it neither bounds a prediction nor makes one explode.
class Warp {
 public:
  Warp() = default;
  /// Each bend, from 0, says how much the variance falls towards that end. One alone gives a square
  /// root. The warped `values`, which must vary, have mean 0 and deviation 1.
  Warp(double low_bend, double high_bend, const Row& values);

  [[nodiscard]] Row operator()(const Row& values) const;
  /// The sum of the logarithms of its slopes at `values`.
  [[nodiscard]] double log_jacobian(const Row& values) const;
  [[nodiscard]] double inverse(double warped) const;
  [[nodiscard]] double inverse_slope(double warped) const;

  /// Noise that is even once warped is not so in the readings, so the inverse of a mean is biased.
  /// This shifts the inverse so that the `fitted` values have the mean of the `warped` readings.
  void remove_bias(const Row& warped, const Row& fitted);

 private:
  // value = centre + radius * sin(angle), for angles between those of the readings' two ends.
  double centre_ = 0;
  double radius_ = 0;  ///< 0 for no warp.
  double lowest_ = 0;
  double highest_ = 0;
  double lowest_rad_ = 0;
  double highest_rad_ = 0;
  double offset_rad_ = 0;
  double scale_rad_ = 1;
  double shift_ = 0;
};

}  // namespace flotilla::gp
