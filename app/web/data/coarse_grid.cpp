#include "app/web/data/coarse_grid.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace flotilla::web {
namespace {

/// Bounds the picture of a thin river, whose grid is nearly all land.
constexpr double kMaxCellsPerWanted = 30;

}  // namespace

std::vector<double> CoarseGrid::pick(const Raster& raster) const {
  std::vector<double> values;
  values.reserve(sources.size());
  for (const std::uint32_t source : sources) values.push_back(raster.values[source]);
  return values;
}

std::shared_ptr<const CoarseGrid> coarsen(const Grid& fine,
                                          std::span<const std::uint32_t> water_cells,
                                          std::size_t wanted) {
  const double cells = std::max<double>(water_cells.size(), fine.size() / kMaxCellsPerWanted);
  const int block = std::max(1, static_cast<int>(std::ceil(std::sqrt(cells / wanted))));
  CoarseGrid coarse{{fine.north_west, fine.cell_m * block, (fine.columns + block - 1) / block,
                     (fine.rows + block - 1) / block}};

  constexpr int kDry = std::numeric_limits<int>::max();
  struct Nearest {
    int offset = kDry;
    std::uint32_t source = 0;
  };
  std::vector<Nearest> nearest(coarse.grid.size());
  for (const std::uint32_t source : water_cells) {
    const int row = static_cast<int>(source / fine.columns);
    const int column = static_cast<int>(source % fine.columns);
    const int offset = std::abs(row % block - block / 2) + std::abs(column % block - block / 2);
    Nearest& best = nearest[row / block * coarse.grid.columns + column / block];
    if (offset < best.offset) best = {offset, source};
  }
  for (std::uint32_t cell = 0; cell < nearest.size(); ++cell) {
    if (nearest[cell].offset == kDry) continue;
    if (nearest[cell].offset == 0) coarse.centred.push_back(coarse.cells.size());
    coarse.cells.push_back(cell);
    coarse.sources.push_back(nearest[cell].source);
    coarse.places.push_back(fine.centre(nearest[cell].source));
  }
  return std::make_shared<const CoarseGrid>(std::move(coarse));
}

}  // namespace flotilla::web
