#include "core/land/terrain.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace flotilla {
namespace {

double value_at(const Raster& raster, double column, double row) {
  const auto index = [](double place, int count) {
    return static_cast<std::size_t>(place > 0 ? std::min(place, count - 1.0) : 0);
  };
  const Grid& grid = raster.grid;
  return raster.values[index(row, grid.rows) * grid.columns + index(column, grid.columns)];
}

/// In cells, east and south of the grid's corner.
Point in_cells(const Grid& grid, Point position) {
  return {(position.x - grid.north_west.x) / grid.cell_m,
          (grid.north_west.y - position.y) / grid.cell_m};
}

}  // namespace

double cell_value(const Raster& raster, Point position) {
  const Point place = in_cells(raster.grid, position);
  return value_at(raster, place.x, place.y);
}

double Terrain::height_m(Point position) const {
  const Point place = in_cells(elevation.grid, position) - Point{0.5, 0.5};
  const double column = std::floor(place.x);
  const double row = std::floor(place.y);
  const auto along = [&](double line) {
    return std::lerp(value_at(elevation, column, line), value_at(elevation, column + 1, line),
                     place.x - column);
  };
  return std::lerp(along(row), along(row + 1), place.y - row);
}

double Terrain::cost_m(Point from, Point to) const {
  const double level_m = distance_m(from, to);
  const int steps = 1 + static_cast<int>(level_m / elevation.grid.cell_m);
  const double run_m = level_m / steps;
  double total_m = 0;
  double last_m = height_m(from);
  for (int step = 1; step <= steps; ++step) {
    const double next_m = height_m(between(from, to, 1.0 * step / steps));
    total_m += length_m({run_m, next_m - last_m}) + climb_cost * std::abs(next_m - last_m);
    last_m = next_m;
  }
  return total_m;
}

Result<std::vector<Polygon>> Terrain::steeper_than(double slope_deg) const {
  const Grid& grid = elevation.grid;
  const double most_rise_m = std::tan(slope_deg * std::numbers::pi / 180) * grid.cell_m;
  // The greater of the two sides' differences: a central one would halve a cliff.
  const auto is_steep = [&](int column, int row) {
    const auto rise_m = [&](int east, int south) {
      return std::abs(value_at(elevation, column + east, row + south) -
                      value_at(elevation, column, row));
    };
    return length_m({std::max(rise_m(1, 0), rise_m(-1, 0)),
                     std::max(rise_m(0, 1), rise_m(0, -1))}) > most_rise_m;
  };
  const auto corner = [&](int column, int row) {
    return grid.north_west + Point{column * grid.cell_m, -row * grid.cell_m};
  };
  std::vector<Polygon> strips;
  for (int row = 0; row < grid.rows; ++row) {
    for (int column = 0; column < grid.columns; ++column) {
      const int first = column;
      while (column < grid.columns && is_steep(column, row)) ++column;
      if (column == first) continue;
      strips.push_back({{corner(first, row), corner(first, row + 1), corner(column, row + 1),
                         corner(column, row)}});
    }
  }
  constexpr std::size_t kMaxStrips = 100'000;
  if (strips.size() > kMaxStrips) {
    return invalid("slopes over {}° are scattered in {} strips, and the limit is {}; smooth it",
                   slope_deg, strips.size(), kMaxStrips);
  }
  return merged(strips);
}

}  // namespace flotilla
