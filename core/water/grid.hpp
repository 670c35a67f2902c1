#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "core/point.hpp"

namespace flotilla {

/// Square cells in the local frame, numbered row by row from the north-west, as in an image.
struct Grid {
  Point north_west;
  double cell_m = 1;
  int columns = 0;
  int rows = 0;

  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(columns) * rows; }
  [[nodiscard]] Point centre(std::size_t cell) const {
    const std::size_t row = cell / columns;
    return {north_west.x + (static_cast<double>(cell % columns) + 0.5) * cell_m,
            north_west.y - (static_cast<double>(row) + 0.5) * cell_m};
  }
};

/// One named layer of values on a grid; NaN where there is no data.
struct Raster {
  std::string name;
  std::string unit;
  Grid grid;
  std::vector<float> values;
};

}  // namespace flotilla
