#include "planners/isolines/tasks.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "planners/isolines/marching_squares.hpp"
#include "planners/parts/routing.hpp"

namespace flotilla::isolines {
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

double reward(const Stretch& task, Cost cost, const Model& model, double time_s) {
  if (cost == Cost::kDistance) return 0;
  if (cost == Cost::kLength) return path_length_m(task);
  const ModelInputs inputs{task, {&time_s, 1}};
  const std::vector<double> sd = model.predict(inputs).sd;
  double sum = 0;
  if (cost == Cost::kVariance) {
    for (const double one : sd) sum += one * one;
    return sum;
  }
  const std::vector<double> after = model.conditioned_on(inputs)->predict(inputs).sd;
  for (std::size_t i = 0; i < sd.size(); ++i) sum += after[i] > 0 ? std::log(sd[i] / after[i]) : 0;
  return sum;
}

}  // namespace

std::vector<Stretch> draw(const PlanRequest& request, const Model& model, double level) {
  const Raster mean = coarse_mean(request, model);
  const double gap_m = std::max(request.goal.stop_spacing_m / 2, mean.grid.cell_m);
  std::vector<Stretch> isolines;
  for (const Path& line : isolines_of(mean, level)) {
    Stretch places{line.front()};
    for (const Waypoint& waypoint : even_stops_along(line, gap_m).waypoints) {
      if (waypoint.stop) places.push_back(waypoint.position);
    }
    std::erase_if(places, [&](Point place) { return !request.water.is_navigable(place); });
    if (!places.empty()) isolines.push_back(std::move(places));
  }
  return isolines;
}

std::vector<Stretch> cut(std::span<const Stretch> isolines, std::size_t places) {
  std::vector<Stretch> stretches;
  for (const Stretch& isoline : isolines) {
    for (std::size_t i = 0; i < isoline.size(); ++i) {
      if (i % places == 0) stretches.emplace_back();
      stretches.back().push_back(isoline[i]);
    }
  }
  return stretches;
}

std::vector<double> rewards(std::span<const Stretch> tasks, Cost cost, const Model& model,
                            double time_s) {
  std::vector<double> values;
  double greatest = 0;
  for (const Stretch& task : tasks) {
    values.push_back(reward(task, cost, model, time_s));
    greatest = std::max(greatest, values.back());
  }
  for (double& value : values) value = greatest > 0 ? value / greatest : 0;
  return values;
}

}  // namespace flotilla::isolines
