#pragma once

#include <cstddef>
#include <vector>

#include "core/water/grid.hpp"
#include "core/water/polygon.hpp"

namespace flotilla {

/// The value of the cell that holds `position`, or of the nearest cell.
double cell_value(const Raster& raster, Point position);

/// An elevation model, and what it costs to drive over it.
struct Terrain {
  Raster elevation;
  double climb_cost = 0;  ///< A metre up or down costs as much as so many on the level.
  std::size_t roadmap_points = 0;

  /// Bilinear between the cells' centres.
  [[nodiscard]] double height_m(Point position) const;
  /// The straight leg's length over the ground, and its climbs and descents.
  [[nodiscard]] double cost_m(Point from, Point to) const;
  /// The cells whose slope towards their neighbours is over the limit.
  [[nodiscard]] Result<std::vector<Polygon>> steeper_than(double slope_deg) const;
};

}  // namespace flotilla
