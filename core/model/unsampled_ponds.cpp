#include "core/model/unsampled_ponds.hpp"

#include <algorithm>
#include <cmath>

#include "core/point_index.hpp"
#include "core/water/local_frame.hpp"

namespace flotilla {
namespace {

constexpr int kLandLabel = -2;
constexpr int kUnlabelled = -1;

/// Gives each water cell the index of its pond in `labels`. Corners connect.
std::vector<Pond> label_ponds(const WaterMap& water, std::vector<int>& labels) {
  const Grid& grid = water.grid();
  labels.assign(grid.size(), kLandLabel);
  for (const std::uint32_t cell : water.water_cells()) labels[cell] = kUnlabelled;
  std::vector<Pond> ponds;
  for (const std::uint32_t seed : water.water_cells()) {
    if (labels[seed] != kUnlabelled) continue;
    labels[seed] = static_cast<int>(ponds.size());
    std::vector<std::uint32_t>& cells = ponds.emplace_back().cells = {seed};
    for (std::size_t next = 0; next < cells.size(); ++next) {
      const int x = static_cast<int>(cells[next]) % grid.columns;
      const int y = static_cast<int>(cells[next]) / grid.columns;
      for (int row = std::max(y - 1, 0); row <= std::min(y + 1, grid.rows - 1); ++row) {
        for (int column = std::max(x - 1, 0); column <= std::min(x + 1, grid.columns - 1);
             ++column) {
          const int cell = row * grid.columns + column;
          if (labels[cell] != kUnlabelled) continue;
          labels[cell] = labels[seed];
          cells.push_back(cell);
        }
      }
    }
  }
  return ponds;
}

void measure(const Grid& grid, Pond& pond) {
  const auto count = static_cast<double>(pond.cells.size());
  Point middle;
  for (const std::uint32_t cell : pond.cells) middle = middle + grid.centre(cell) * (1 / count);
  pond.place = grid.centre(std::ranges::min(
      pond.cells, {}, [&](std::uint32_t cell) { return distance_m(grid.centre(cell), middle); }));
  pond.area_m2 = count * grid.cell_m * grid.cell_m;
}

}  // namespace

std::vector<Pond> unsampled_ponds(const WaterMap& water, std::span<const Point> positions,
                                  std::span<const double> values) {
  if (water.spec().water.size() < 2) return {};
  std::vector<int> labels;
  std::vector<Pond> ponds = label_ponds(water, labels);
  const Grid& grid = water.grid();
  std::vector<bool> sampled(ponds.size());
  Path ashore;
  for (std::size_t i = 0; i < positions.size(); ++i) {
    if (!std::isfinite(values[i] + dot(positions[i], positions[i]))) continue;
    const double column = std::floor((positions[i].x - grid.north_west.x) / grid.cell_m);
    const double row = std::floor((grid.north_west.y - positions[i].y) / grid.cell_m);
    const bool on_grid = column >= 0 && column < grid.columns && row >= 0 && row < grid.rows;
    const int label =
        on_grid ? labels[static_cast<std::size_t>(row * grid.columns + column)] : kLandLabel;
    if (label == kLandLabel) {
      ashore.push_back(positions[i]);
    } else {
      sampled[label] = true;
    }
  }
  if (!ashore.empty() && std::ranges::count(sampled, false) > 0) {
    Path centres;
    for (const std::uint32_t cell : water.water_cells()) centres.push_back(grid.centre(cell));
    const PointIndex index(centres);
    for (const Point position : ashore)
      sampled[labels[water.water_cells()[index.nearest(position).index]]] = true;
  }
  if (std::ranges::count(sampled, true) == 0) return {};
  std::erase_if(ponds, [&](const Pond& pond) -> bool { return sampled[labels[pond.cells[0]]]; });
  for (Pond& pond : ponds) measure(grid, pond);
  std::ranges::stable_sort(ponds, std::greater(), &Pond::area_m2);
  return ponds;
}

void leave_empty(std::span<const Pond> ponds, std::span<Raster> bands) {
  for (Raster& band : bands) {
    for (const Pond& pond : ponds) {
      for (const std::uint32_t cell : pond.cells) band.values[cell] = NAN;
    }
  }
}

std::string describe(std::span<const Pond> ponds, const WaterMap& water, Point offset) {
  constexpr std::size_t kMaxNamed = 3;
  constexpr double kHectareM2 = 1e4;
  std::string text;
  for (const Pond& pond : ponds.first(std::min(ponds.size(), kMaxNamed))) {
    text += fmt::format("{}the pond of {:.2f} ha at ", text.empty() ? "" : ", ",
                        pond.area_m2 / kHectareM2);
    if (const auto origin = water.origin()) {
      const LonLat place = to_lon_lat(*origin, pond.place);
      text += fmt::format("lon {:.4f} lat {:.4f}", place.lon, place.lat);
    } else {
      text += fmt::format("x {:.0f} y {:.0f}", pond.place.x + offset.x, pond.place.y + offset.y);
    }
  }
  if (ponds.size() > kMaxNamed) text += fmt::format(" and {} smaller", ponds.size() - kMaxNamed);
  return text + (ponds.size() == 1 ? " has no readings, and is left empty"
                                   : " have no readings, and are left empty");
}

}  // namespace flotilla
