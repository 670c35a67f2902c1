#include "planners/parts/contours.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "planners/parts/marching_squares.hpp"
#include "planners/parts/routing.hpp"

namespace flotilla {
namespace {

/// The mean on a grid of its own, so that a plan costs the same however fine the maps are.
Raster coarse_mean(const PlanRequest& request, const Model& model) {
  constexpr double kWaterCells = 1200;
  constexpr double kMostCells = 40'000;
  const Box box = request.water.bounds();
  const Point extent = box.max - box.min;
  const double cell_m =
      std::sqrt(std::max(request.water.area_m2() / kWaterCells, extent.x * extent.y / kMostCells));
  const auto cells = [&](double side_m) { return static_cast<int>(std::ceil(side_m / cell_m)); };
  Raster raster{.grid = {{box.min.x, box.max.y}, cell_m, cells(extent.x), cells(extent.y)}};
  raster.values.assign(raster.grid.size(), NAN);
  Path places;
  std::vector<std::size_t> wet;
  for (std::size_t cell = 0; cell < raster.grid.size(); ++cell) {
    if (!request.water.is_water(raster.grid.centre(cell))) continue;
    places.push_back(raster.grid.centre(cell));
    wet.push_back(cell);
  }
  const std::vector<double> means = model.predict_mean({places, {&request.time_s, 1}});
  for (std::size_t i = 0; i < wet.size(); ++i) raster.values[wet[i]] = static_cast<float>(means[i]);
  return raster;
}

}  // namespace

std::vector<Path> model_contours(const PlanRequest& request, const Model& model, double level) {
  const Raster mean = coarse_mean(request, model);
  const double gap_m = std::max(request.goal.stop_spacing_m / 2, mean.grid.cell_m);
  std::vector<Path> isolines;
  for (const Path& line : isolines_of(mean, level)) {
    Path places{line.front()};
    for (const Waypoint& waypoint : even_stops_along(line, gap_m).waypoints) {
      if (waypoint.stop) places.push_back(waypoint.position);
    }
    std::erase_if(places, [&](Point place) { return !request.water.is_navigable(place); });
    if (!places.empty()) isolines.push_back(std::move(places));
  }
  return isolines;
}

}  // namespace flotilla
