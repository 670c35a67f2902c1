#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "planners/horizon/survey/cells.hpp"

namespace flotilla::horizon {

/// A boat's claim on the water.
struct Claim {
  Point position;
  std::optional<Point> home;  ///< If it must return.
  double range_m = 0;
};

/// For each cell, the largest share of its range that a boat nearby would have left for work there,
/// were no land in the way. 0 if the cell is out of reach.
std::vector<double> working_shares(const Cells& cells, std::span<const Claim> claims);

/// Shares `shared` among boats in one part of the water, so that each gets `demand` in proportion
/// to its range. The boats are halved again and again, and each time the water is cut as in a power
/// diagram of two sites (Aurenhammer, 1987), by distance through water.
std::vector<CellList> divide_by_range(const WaterMap& water, const Cells& cells, CellList shared,
                                      std::span<const double> demand,
                                      std::span<const Claim> claims);

/// The Voronoi partition through water: for each of `shared`, the nearest of `seeds`, or -1.
std::vector<int> nearest_seeds(const WaterMap& water, const Cells& cells, const CellList& shared,
                               std::span<const Point> seeds);

}  // namespace flotilla::horizon
