#pragma once

#include <cmath>
#include <span>

namespace flotilla::compare {

/// A value with its 95% confidence interval. NaN where there are too few observations.
struct Estimate {
  double value = NAN;
  double low = NAN;
  double high = NAN;
};

/// By Student's t distribution.
Estimate mean_of(std::span<const double> values);

/// For values that cannot be negative, so neither can the interval, which is found on the
/// logarithm.
Estimate positive_mean_of(std::span<const double> values);

/// The mean of `a - b`, pair by pair.
Estimate paired_difference(std::span<const double> a, std::span<const double> b);

/// The mean of `a` over the mean of `b`, for pairs that are not negative, with Fieller's interval.
/// That holds 1 exactly when `paired_difference` holds 0. It may reach 0 or infinity.
Estimate paired_ratio(std::span<const double> a, std::span<const double> b);

}  // namespace flotilla::compare
