#include "core/model/inputs/shoreline.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/model/inputs/bilinear.hpp"
#include "core/water/water_map.hpp"

namespace flotilla {
namespace {

constexpr double kCellsInMeanDistance = 6;
constexpr double kMostCells = 250'000;
/// `offshore` rises evenly with the sag's root up to this much, and by its logarithm beyond.
constexpr double kSoftening = 0.1;
constexpr double kOffshoreScale = 0.6;
constexpr double kShoreBand = 0.3;  ///< In units of `offshore`.

std::shared_ptr<const WaterMap> without_keep_out(std::shared_ptr<const WaterMap> water) {
  if (water->spec().keep_out.empty()) return water;
  WaterSpec spec = water->spec();
  spec.keep_out.clear();
  return WaterMap::build(std::move(spec)).value_or(water);
}

/// With a border of land all round.
Grid grid_over(const WaterMap& water) {
  const std::vector<Point> places = water.spread_points(200);
  double mean_distance_m = 0;
  for (const Point place : places) mean_distance_m += water.clearance_m(place) / places.size();
  const Box box = water.bounds();
  const Point extent = box.max - box.min;
  const double cell_m =
      std::max({mean_distance_m / kCellsInMeanDistance, std::sqrt(extent.x * extent.y / kMostCells),
                (extent.x + extent.y) / kMostCells});
  return {{box.min.x - cell_m, box.max.y + cell_m},
          cell_m,
          static_cast<int>(extent.x / cell_m) + 3,
          static_cast<int>(extent.y / cell_m) + 3};
}

/// Signed distances to shore, in cells. They are exact only near it.
std::vector<double> clearances_on(const Grid& grid, const WaterMap& water) {
  std::vector<double> clearances(grid.size());
  for (std::size_t cell = 0; cell < grid.size(); ++cell) {
    const double before = cell % grid.columns == 0 ? 0 : clearances[cell - 1];
    clearances[cell] = std::abs(before) > 3 ? before - std::copysign(1.0, before)
                                            : water.clearance_m(grid.centre(cell)) / grid.cell_m;
  }
  return clearances;
}

/// Solves Poisson's equation with a shore that runs between the cells (Gibou and others, 2002).
/// The sags have a mean of 1 on water, and are 0 on land.
std::vector<double> membrane_sags(const Grid& grid, const std::vector<double>& clearances) {
  constexpr double kAfloat = 1e-3;
  constexpr double kOverRelaxation = 1.85;
  constexpr int kSweeps = 100;
  const std::array steps{-1, 1, -grid.columns, grid.columns};
  std::vector<std::pair<int, double>> water;  // Each cell, and how far a load moves it.
  for (int cell = 0; cell < std::ssize(clearances); ++cell) {
    if (clearances[cell] < kAfloat) continue;
    double stiffness = 0;
    for (const int step : steps) {
      stiffness += 1 - std::min(clearances[cell + step], 0.0) / clearances[cell];
    }
    water.emplace_back(cell, 1 / stiffness);
  }
  std::vector<double> sags(clearances.size());
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (const auto& [cell, give] : water) {
      double load = 1;
      for (const int step : steps) load += sags[cell + step];
      sags[cell] += kOverRelaxation * (load * give - sags[cell]);
    }
  }
  double mean = 0;
  for (const auto& [cell, give] : water) mean += sags[cell] / water.size();
  for (const auto& [cell, give] : water) sags[cell] = std::max(sags[cell], 0.0) / mean;
  return sags;
}

}  // namespace

Shoreline::Shoreline(std::shared_ptr<const WaterMap> water)
    : water_(without_keep_out(std::move(water))),
      detours_(water_),
      grid_(grid_over(*water_)),
      roots_(membrane_sags(grid_, clearances_on(grid_, *water_))) {
  // The sag grows as the square of the width, and would make a narrow arm look like mere shore.
  for (double& root : roots_) root = std::sqrt(root);
}

double Shoreline::root_at(Point position) const {
  if (!std::isfinite(position.x + position.y)) return 0;
  double root = 0;
  for (const auto& [cell, weight] : bilinear_weights(grid_, position))
    root += weight * roots_[cell];
  return root;
}

double Shoreline::offshore(Point position) const {
  return kOffshoreScale * std::log1p(root_at(position) / kSoftening);
}

double Shoreline::bowl(Point position) const {
  const double root = root_at(position);
  // The cells do not follow the waterline, so within one of them the true distance takes over.
  return root == 0 ? 0 : root * std::clamp(water_->clearance_m(position) / grid_.cell_m, 0.0, 1.0);
}

double Shoreline::closeness(double offshore) { return std::exp(-offshore / kShoreBand); }

}  // namespace flotilla
