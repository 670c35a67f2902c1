#include "planners/parts/marching_squares.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <utility>

namespace flotilla {
namespace {

/// Two neighbouring cells: the one above the level, then the one that is not.
using Crossing = std::pair<std::size_t, std::size_t>;
using Links = std::map<Crossing, Crossing>;

/// Joins the crossings on the sides of one square, whose corners run anticlockwise.
void link_square(const Raster& raster, double level, const std::array<std::size_t, 4>& corners,
                 Links& links) {
  double sum = 0;
  for (const std::size_t cell : corners) sum += raster.values[cell];
  if (std::isnan(sum)) return;
  const auto corner = [&](std::size_t turn) { return corners[turn % 4]; };
  const auto is_high = [&](std::size_t turn) { return raster.values[corner(turn)] > level; };
  // At a saddle the centre decides whether the two high corners are joined.
  const std::size_t stride = sum / 4 > level ? 1 : 3;
  for (std::size_t down = 0; down < 4; ++down) {
    if (!is_high(down) || is_high(down + 1)) continue;
    std::size_t up = down + stride;
    while (is_high(up) || !is_high(up + 1)) up += stride;
    links[{corner(down), corner(down + 1)}] = {corner(up + 1), corner(up)};
  }
}

/// Follows links from `crossing`, and uses them up.
Path follow(const Raster& raster, double level, Crossing crossing, Links& links) {
  Path line;
  while (true) {
    const auto [high, low] = crossing;
    const double top = raster.values[high];
    line.push_back(between(raster.grid.centre(high), raster.grid.centre(low),
                           (top - level) / (top - raster.values[low])));
    const auto link = links.extract(crossing);
    if (link.empty()) return line;
    crossing = link.mapped();
  }
}

}  // namespace

std::vector<Path> isolines_of(const Raster& raster, double level) {
  const std::size_t columns = raster.grid.columns;
  Links links;
  for (std::size_t cell = 0; cell + columns < raster.values.size(); ++cell) {
    if ((cell + 1) % columns == 0) continue;
    link_square(raster, level, {cell + columns, cell + columns + 1, cell + 1, cell}, links);
  }
  std::set<Crossing> starts;
  for (const auto& link : links) starts.insert(link.first);
  for (const auto& link : links) starts.erase(link.second);

  std::vector<Path> lines;
  lines.reserve(starts.size());
  for (const Crossing& start : starts) lines.push_back(follow(raster, level, start, links));
  while (!links.empty()) lines.push_back(follow(raster, level, links.begin()->first, links));
  return lines;
}

}  // namespace flotilla
