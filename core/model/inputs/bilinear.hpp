#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "core/water/grid.hpp"

namespace flotilla {

struct CellWeight {
  int cell = 0;
  double weight = 0;
};

/// The four cells round a finite position, row by row. Beyond the grid, those at its edge.
inline std::array<CellWeight, 4> bilinear_weights(const Grid& grid, Point position) {
  const Point offset = (position - grid.centre(0)) * (1 / grid.cell_m);
  const double x = std::clamp(offset.x, 0.0, grid.columns - 1.001);
  const double y = std::clamp(-offset.y, 0.0, grid.rows - 1.001);
  const int cell = static_cast<int>(y) * grid.columns + static_cast<int>(x);
  const double east = x - std::floor(x);
  const double south = y - std::floor(y);
  return {{{cell, (1 - east) * (1 - south)},
           {cell + 1, east * (1 - south)},
           {cell + grid.columns, (1 - east) * south},
           {cell + grid.columns + 1, east * south}}};
}

}  // namespace flotilla
