#pragma once

#include <span>
#include <vector>

#include "core/water/grid.hpp"

namespace flotilla {

/// The velocity at which wind and current together carry a hull that is not under power, in m/s.
class Drift {
 public:
  Drift() = default;
  /// The rasters come in pairs, eastward then northward, and add to the steady part.
  Drift(Point steady, std::vector<Raster> rasters);

  [[nodiscard]] Point at(Point position) const;
  /// Nowhere is it faster.
  [[nodiscard]] double max_mps() const { return max_mps_; }
  [[nodiscard]] const std::vector<Raster>& rasters() const { return rasters_; }

  /// The range that following the path takes, if `unforecast` adds to the drift everywhere.
  [[nodiscard]] double cost_m(std::span<const Point> path, double speed_mps,
                              Point unforecast = {}) const;

 private:
  Point steady_;
  std::vector<Raster> rasters_;
  double max_mps_ = 0;
};

/// The speed over the ground along `course`, a unit vector, of a hull that crabs into the drift.
double ground_speed_mps(Point course, Point drift, double speed_mps);

/// Range used for each metre made good. A fair drift earns nothing back, as range is a budget of
/// distance too. It is capped where the drift all but stops the hull.
double effort(Point course, Point drift, double speed_mps);
/// The same over a round trip in an even mix of directions.
double mean_effort(Point drift, double speed_mps);

/// Range used each second in holding a place. Power goes with the cube of speed through the water.
double station_keeping_mps(Point drift, double speed_mps);

}  // namespace flotilla
