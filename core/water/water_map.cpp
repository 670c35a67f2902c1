#include "core/water/water_map.hpp"

#include <utility>

#include "core/water/routing/free_space.hpp"

namespace flotilla {

Result<std::shared_ptr<const WaterMap>> WaterMap::build(WaterSpec spec) {
  FLOTILLA_TRY(validate(spec));
  const std::vector<Polygon> water = FLOTILLA_TRY(merged(spec.water));
  const std::vector<Polygon> keep_out = FLOTILLA_TRY(merged(spec.keep_out));
  if (water.empty()) return invalid("the map has no water");
  if (spec.cell_m == 0) spec.cell_m = default_cell_m(water);
  if (spec.shore_margin_m == 0) spec.shore_margin_m = default_shore_margin_m(water);
  auto geometry = FLOTILLA_TRY(build_geometry(water, keep_out, spec.shore_margin_m, spec.origin));
  FLOTILLA_TRY(check_cell_size(bounds_of(water), spec.cell_m));
  const Grid grid = water::grid_over(bounds_of(water), spec.cell_m);
  return std::shared_ptr<const WaterMap>(new WaterMap(std::move(geometry), std::move(spec), grid));
}

WaterMap::WaterMap(std::shared_ptr<Geometry> geometry, WaterSpec spec, Grid grid)
    : Workspace(std::move(geometry)), spec_(std::move(spec)), grid_(grid) {}

std::span<const std::uint32_t> WaterMap::water_cells() const {
  return cells_.get([&](auto& slot) { slot = free_space().outline().touched_cells(grid_); });
}

Point WaterMap::shore_point(double angle_rad) const {
  const std::span<const Polygon> largest = navigable_parts().first(1);
  const Path& ring = largest[0].outer;
  const Box box = bounds_of(largest);
  const Point centre = between(box.min, box.max, 0.5);
  const Point heading = unit_vector(angle_rad);
  // The farthest crossing of the line, which is behind the centre only beside a crescent.
  Point best = ring[0];
  double best_reach_m = -water::kInfinity;
  for (std::size_t i = 0; i < ring.size(); ++i) {
    const Point next = ring[(i + 1) % ring.size()];
    const double side = cross(heading, ring[i] - centre);
    const double next_side = cross(heading, next - centre);
    if ((side > 0) == (next_side > 0)) continue;
    const Point crossing = between(ring[i], next, side / (side - next_side));
    if (const double reach_m = dot(crossing - centre, heading); reach_m > best_reach_m) {
      best = crossing;
      best_reach_m = reach_m;
    }
  }
  return best;
}

}  // namespace flotilla
