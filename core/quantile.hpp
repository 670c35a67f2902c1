#pragma once

#include <vector>

namespace flotilla {

/// The value that lies that share of the way through them in order, or 0 if there are none.
double quantile(std::vector<double> values, double share);

/// The upper one, if two share the middle.
double median(std::vector<double> values);

}  // namespace flotilla
