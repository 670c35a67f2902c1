#include "core/mission/drift.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "core/land/terrain.hpp"

namespace flotilla {

Drift::Drift(Point steady, std::vector<Raster> rasters)
    : steady_(steady), rasters_(std::move(rasters)), max_mps_(length_m(steady)) {
  for (std::size_t east = 0; east + 1 < rasters_.size(); east += 2) {
    const Grid& grid = rasters_[east].grid;
    for (std::size_t cell = 0; cell < grid.size(); ++cell)
      max_mps_ = std::max(max_mps_, length_m(at(grid.centre(cell))));
  }
}

Point Drift::at(Point position) const {
  Point drift = steady_;
  for (std::size_t east = 0; east + 1 < rasters_.size(); east += 2) {
    drift = drift +
            Point{cell_value(rasters_[east], position), cell_value(rasters_[east + 1], position)};
  }
  return drift;
}

double Drift::cost_m(std::span<const Point> path, double speed_mps, Point unforecast) const {
  constexpr double kMaxPiecesALeg = 64;
  double total_m = 0;
  for (std::size_t i = 1; i < path.size(); ++i) {
    const double leg_m = distance_m(path[i - 1], path[i]);
    if (leg_m == 0) continue;
    const Point course = (path[i] - path[i - 1]) * (1 / leg_m);
    const auto pieces = static_cast<int>(
        rasters_.empty() ? 1
                         : std::min(std::ceil(leg_m / rasters_[0].grid.cell_m), kMaxPiecesALeg));
    for (int piece = 0; piece < pieces; ++piece) {
      const Point middle = between(path[i - 1], path[i], (piece + 0.5) / pieces);
      total_m += leg_m / pieces * effort(course, at(middle) + unforecast, speed_mps);
    }
  }
  return total_m;
}

double ground_speed_mps(Point course, Point drift, double speed_mps) {
  const double abeam_mps = cross(course, drift);
  return dot(course, drift) +
         std::sqrt(std::max(speed_mps * speed_mps - abeam_mps * abeam_mps, 0.0));
}

double effort(Point course, Point drift, double speed_mps) {
  constexpr double kMaxEffort = 20;
  return speed_mps /
         std::clamp(ground_speed_mps(course, drift, speed_mps), speed_mps / kMaxEffort, speed_mps);
}

double mean_effort(Point drift, double speed_mps) {
  constexpr int kCourses = 8;
  const Point along_x{length_m(drift), 0};
  double sum = 0;
  for (int i = 0; i < kCourses; ++i)
    sum += effort(unit_vector(2 * std::numbers::pi * i / kCourses), along_x, speed_mps);
  return sum / kCourses;
}

double station_keeping_mps(Point drift, double speed_mps) {
  const double share = std::min(length_m(drift) / speed_mps, 1.0);
  return speed_mps * share * share * share;
}

}  // namespace flotilla
