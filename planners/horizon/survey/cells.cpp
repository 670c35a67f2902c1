#include "planners/horizon/survey/cells.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

namespace flotilla::horizon {
namespace {

template <class Item>
void sort_unique(std::vector<Item>& items) {
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace

Cells::Cells(const WaterMap& water, Point inside, std::size_t count)
    : part_(water.part_of(inside)), centres_(lay_out(water, inside, count)), index_(centres_) {
  for (const Point centre : centres_) clearances_m_.push_back(std::abs(water.clearance_m(centre)));
}

Path Cells::lay_out(const WaterMap& water, Point inside, std::size_t count) {
  Path centres = water.spread_points(count);
  spacing_m_ = std::sqrt(water.area_m2() / static_cast<double>(centres.size()));
  std::erase_if(centres, [&](Point centre) { return water.part_of(centre) != part_; });
  if (centres.empty()) centres.push_back(water.nearest_navigable(inside, part_));
  return centres;
}

CellList Cells::touching(std::span<const Point> places, double radius_m) const {
  constexpr double kCellRadius = 0.75;  // In spacings.
  const double reach_m = radius_m + kCellRadius * spacing_m_;
  const Point middle = std::accumulate(places.begin(), places.end(), Point{}) *
                       (1 / static_cast<double>(places.size()));
  double spread_m = 0;
  CellList cells;
  for (const Point place : places) {
    spread_m = std::max(spread_m, distance_m(middle, place));
    cells.push_back(at(place));
  }
  for (const PointIndex::Found& cell : within(middle, spread_m + reach_m)) {
    if (is_near_any(centres_[cell.index], places, reach_m)) cells.push_back(cell.index);
  }
  sort_unique(cells);
  return cells;
}

Path lattice_near(const WaterMap& water, int part, std::span<const Point> places, double radius_m,
                  double spacing_m, Rng& rng) {
  const double step_m = spacing_m * std::sqrt(2 / std::numbers::sqrt3);
  const double row_m = step_m * std::numbers::sqrt3 / 2;
  const Point along = unit_vector(rng.uniform(0, std::numbers::pi));
  const Point across{-along.y, along.x};
  const Point origin = along * rng.uniform(0, step_m) + across * rng.uniform(0, 2 * row_m);
  std::vector<std::pair<long, long>> nodes;  // Rows and columns.
  for (const Point place : places) {
    const double x_m = dot(place - origin, along);
    const double y_m = dot(place - origin, across);
    for (long row = std::lround(std::ceil((y_m - radius_m) / row_m));; ++row) {
      const double off_m = static_cast<double>(row) * row_m - y_m;
      if (off_m > radius_m) break;
      const double half = std::sqrt(std::max(radius_m * radius_m - off_m * off_m, 0.0)) / step_m;
      const double middle = x_m / step_m - static_cast<double>(row) / 2;
      const long last = std::lround(std::floor(middle + half));
      for (long column = std::lround(std::ceil(middle - half)); column <= last; ++column) {
        nodes.emplace_back(row, column);
      }
    }
  }
  sort_unique(nodes);
  Path points;
  for (const auto& [row, column] : nodes) {
    const auto rows = static_cast<double>(row);
    const Point point = origin + along * ((static_cast<double>(column) + rows / 2) * step_m) +
                        across * (rows * row_m);
    if (water.is_water(point) && water.part_of(point) == part) points.push_back(point);
  }
  return points;
}

}  // namespace flotilla::horizon
