#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include "core/quantile.hpp"

namespace flotilla {

/// The standard deviation of `values` about `centre`, from their median absolute deviation. A
/// minority of wild values does not move it.
inline double robust_sd(std::vector<double> values, double centre) {
  constexpr double kSdPerMedianDeviation = 1.48;  // Of a normal distribution.
  for (double& value : values) value = std::abs(value - centre);
  return kSdPerMedianDeviation * median(std::move(values));
}

}  // namespace flotilla
