#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace flotilla {

/// The value that lies that share of the way through them in order, or 0 if there are none.
inline double quantile(std::vector<double> values, double share) {
  if (values.empty()) return 0;
  const auto place = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

/// The upper one, if two share the middle.
inline double median(std::vector<double> values) { return quantile(std::move(values), 0.5); }

}  // namespace flotilla
