#include "core/land/interpolate.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/point_index.hpp"

namespace flotilla {

Raster interpolate(std::span<const Point> points, std::span<const double> values,
                   const Grid& grid) {
  // A cell uses the points within this multiple of the distance to its nearest. Far from all points
  // that would take in every one, so the radius passes the nearest by only so many cells.
  constexpr double kRadiusInNearest = 2.5;
  constexpr double kMaxCellsPastNearest = 16;
  constexpr double kRadiusSlackM = 1e-6;  // The nearest point has some weight, even at distance 0.
  constexpr double kLeastDistanceM = 1e-9;
  Path known;
  std::vector<double> known_values;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (std::isnan(values[i])) continue;
    known.push_back(points[i]);
    known_values.push_back(values[i]);
  }
  const PointIndex index(known);
  Raster raster{"", "", grid, std::vector<float>(grid.size())};
  for (std::size_t cell = 0; cell < grid.size(); ++cell) {
    const Point centre = grid.centre(cell);
    const double nearest_m = index.nearest(centre).distance_m();
    const double radius_m =
        std::min(kRadiusInNearest * nearest_m, nearest_m + kMaxCellsPastNearest * grid.cell_m) +
        kRadiusSlackM;
    double sum = 0;
    double weights = 0;
    for (const PointIndex::Found& point : index.within(centre, radius_m)) {
      // Weights that fall to nothing at the radius leave no seams (Franke and Nielson, 1980).
      const double root = (radius_m - point.distance_m()) / (point.distance_m() + kLeastDistanceM);
      sum += root * root * known_values[point.index];
      weights += root * root;
    }
    raster.values[cell] = static_cast<float>(sum / weights);
  }
  return raster;
}

}  // namespace flotilla
