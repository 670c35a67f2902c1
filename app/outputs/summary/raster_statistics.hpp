#pragma once

#include <cmath>

#include "core/water/grid.hpp"

namespace flotilla {

/// Over the cells that have a value. NaN if none has.
struct RasterStatistics {
  double lowest = NAN;
  double highest = NAN;
  double mean = NAN;

  RasterStatistics() = default;
  explicit RasterStatistics(const Raster& raster) {
    double sum = 0;
    double cells = 0;
    for (const double value : raster.values) {
      if (!std::isfinite(value)) continue;
      lowest = std::fmin(lowest, value);
      highest = std::fmax(highest, value);
      sum += value;
      ++cells;
    }
    if (cells > 0) mean = sum / cells;
  }
};

}  // namespace flotilla
