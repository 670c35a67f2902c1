#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/water/grid.hpp"

namespace flotilla::web {

/// A grid for the screen, whose cells are square blocks of a map's cells.
struct CoarseGrid {
  Grid grid;
  std::vector<std::uint32_t> cells;    ///< Those with water in them, in order.
  std::vector<std::uint32_t> sources;  ///< For each, the map's water cell nearest its centre.
  std::vector<Point> places;           ///< The centres of `sources`.

  /// Which of `cells` have water at their very centre. Averages use these, as the rest would give
  /// the shore far more than its share.
  std::vector<std::size_t> centred;

  /// The values of a raster on the map's own grid, one for each of `cells`.
  [[nodiscard]] std::vector<double> pick(const Raster& raster) const;
};

/// With at most about `wanted` of its cells on the water.
std::shared_ptr<const CoarseGrid> coarsen(const Grid& fine,
                                          std::span<const std::uint32_t> water_cells,
                                          std::size_t wanted);

}  // namespace flotilla::web
