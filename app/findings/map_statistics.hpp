#pragma once

#include <array>
#include <span>

#include "core/water/grid.hpp"
#include "planners/parts/level.hpp"

namespace flotilla::findings {

/// A model with its map of the mean and the standard deviation, for one time.
struct PosteriorMap {
  const Model& model;
  const std::array<Raster, 2>& bands;
  double time_s = 0;
};

/// The probability that each cell is past the level.
Raster probability_map(const PosteriorMap& map, Level level);

/// The share of the water that is past a level.
struct Extent {
  double share = 0;  ///< Inside the contour.
  double low = 0;    ///< The 95% interval of joint draws of the field, widened to hold `share`.
  double high = 0;
};
Extent extent_past(const PosteriorMap& map, Level level);

/// The cell with the greatest mean, or the least.
struct BestPlace {
  Point position;
  double mean = 0;
  double sd = 0;
  double radius_m = 0;  ///< The extreme is this near in 95% of joint draws of the field.
};
BestPlace best_place_on(const PosteriorMap& map, bool minimum);

struct LevelScore {
  double mse = 0;  ///< On the places that are truly past the level; NaN if there are none.
  double f1 = 0;   ///< NaN if neither the map nor the truth has any such place.
};
LevelScore score_past(Level level, std::span<const double> truth, std::span<const double> mapped);

}  // namespace flotilla::findings
