#include "core/water/water_map.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "core/water/routing/node_network.hpp"
#include "core/water/routing/router.hpp"

namespace flotilla {
namespace {

/// Routing compares every pair of corners in a part.
constexpr std::size_t kMaxPartVertices = 100'000;

/// Made on first use: a boat needs no grid, and a map of samples needs no routes.
template <class T>
class Lazy {
 public:
  template <class Make>
  const T& get(const Make& make) {
    std::call_once(made_, [&] { make(value_); });
    return *value_;
  }

 private:
  std::once_flag made_;
  std::optional<T> value_;
};

Result<std::vector<Polygon>> inset_parts(std::span<const Polygon> water,
                                         std::span<const Polygon> keep_out, double margin_m) {
  std::vector<Polygon> parts =
      FLOTILLA_TRY(keep_out.empty() ? inset(water, margin_m)
                                    : inset(FLOTILLA_TRY(difference(water, keep_out)), margin_m));
  if (parts.empty()) {
    return invalid("the map has no navigable water: none of its {:.3g} m2 is {} m from {}",
                   area_m2(water), margin_m,
                   keep_out.empty() ? "the shore" : "the shore and the keep-out zones");
  }
  std::size_t vertices = 0;
  for (const Path* ring : rings_of(parts)) vertices += ring->size();
  if (vertices > kMaxPartVertices) {
    return invalid(
        "the shore is too intricate: {} vertices at a margin of {} m, and the limit is "
        "{}; simplify the map or raise shore_margin_m",
        vertices, margin_m, kMaxPartVertices);
  }
  return parts;
}

}  // namespace

struct WaterMap::Parts {
  Parts(WaterSpec filled, std::span<const Polygon> water, std::span<const Polygon> keep_out,
        std::vector<Polygon> navigable)
      : spec(std::move(filled)),
        area_m2(flotilla::area_m2(water)),
        grid(water::grid_over(bounds_of(water), spec.cell_m)),
        fairway(water, keep_out, spec.shore_margin_m, std::move(navigable)) {}

  const water::Router& router() {
    return lazy_router.get([&](auto& slot) { slot.emplace(fairway); });
  }
  const water::NodeNetwork& network() {
    return lazy_network.get([&](auto& slot) { slot.emplace(fairway); });
  }

  WaterSpec spec;
  double area_m2;
  Grid grid;
  water::Fairway fairway;
  Lazy<water::Router> lazy_router;
  Lazy<water::NodeNetwork> lazy_network;
  Lazy<std::vector<std::uint32_t>> lazy_cells;
};

Result<std::shared_ptr<const WaterMap>> WaterMap::build(WaterSpec spec) {
  FLOTILLA_TRY(validate(spec));
  const std::vector<Polygon> water = FLOTILLA_TRY(merged(spec.water));
  const std::vector<Polygon> keep_out = FLOTILLA_TRY(merged(spec.keep_out));
  if (water.empty()) return invalid("the map has no water");
  if (spec.cell_m == 0) spec.cell_m = default_cell_m(water);
  if (spec.shore_margin_m == 0) spec.shore_margin_m = default_shore_margin_m(water);
  auto navigable = FLOTILLA_TRY(inset_parts(water, keep_out, spec.shore_margin_m));
  FLOTILLA_TRY(check_cell_size(bounds_of(water), spec.cell_m));
  return std::shared_ptr<const WaterMap>(new WaterMap(
      std::make_unique<Parts>(std::move(spec), water, keep_out, std::move(navigable))));
}

WaterMap::WaterMap(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
WaterMap::~WaterMap() = default;

const WaterSpec& WaterMap::spec() const { return parts_->spec; }
double WaterMap::area_m2() const { return parts_->area_m2; }
Box WaterMap::bounds() const { return parts_->fairway.water().edges().bounds(); }
const Grid& WaterMap::grid() const { return parts_->grid; }

std::span<const std::uint32_t> WaterMap::water_cells() const {
  return parts_->lazy_cells.get(
      [&](auto& slot) { slot = parts_->fairway.water().touched_cells(grid()); });
}

bool WaterMap::is_water(Point position) const { return parts_->fairway.water().contains(position); }
double WaterMap::clearance_m(Point position) const { return parts_->fairway.clearance_m(position); }
bool WaterMap::is_navigable(Point position) const { return parts_->fairway.is_navigable(position); }
bool WaterMap::is_clear(Point from, Point to) const { return parts_->fairway.is_clear(from, to); }

std::span<const Polygon> WaterMap::navigable_parts() const { return parts_->fairway.parts(); }

int WaterMap::part_of(Point position) const {
  return parts_->fairway.parts().size() == 1 ? 0 : parts_->fairway.entry_or_nearest(position).id;
}

Point WaterMap::nearest_navigable(Point position, int part) const {
  const water::Fairway& fairway = parts_->fairway;
  if (const auto entry = fairway.entry(position); entry && entry->id == part) {
    return is_clear(position, entry->position) ? position : entry->position;
  }
  const auto nearest = fairway.inner().edges().nearest_if(
      position, water::kInfinity, [&](const water::Foot& foot) { return foot.id == part; });
  return nearest ? nearest->position : fairway.entry_or_nearest(position).position;
}

Point WaterMap::shore_point(double angle_rad) const {
  const std::span<const Polygon> largest = parts_->fairway.parts().first(1);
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

std::optional<Path> WaterMap::route(Point from, Point to) const {
  if (is_clear(from, to)) return Path{from, to};
  return parts_->router().route(from, to);
}

double WaterMap::route_length_m(Point from, Point to) const {
  if (is_clear(from, to)) return distance_m(from, to);
  const std::optional<Path> path = parts_->router().route(from, to);
  return path ? path_length_m(*path) : water::kInfinity;
}

std::span<const Point> WaterMap::nodes() const { return parts_->network().nodes(); }

std::vector<double> WaterMap::node_distances_m(Point from) const {
  std::vector<double> distances_m = parts_->network().nearest_seeds({&from, 1}).distance_m;
  const double way_in_m = parts_->fairway.entry_or_nearest(from).distance_m;
  for (double& distance : distances_m) distance += way_in_m;
  return distances_m;
}

std::vector<double> WaterMap::node_spare_range_m(std::span<const Reach> boats) const {
  // One search serves all boats, if each starts as far behind as its reach falls short.
  double longest_m = 0;
  for (const Reach& boat : boats) longest_m = std::max(longest_m, boat.distance_m);
  std::vector<std::pair<std::size_t, double>> starts;
  for (const auto& [launch, reach_m] : boats) {
    const std::size_t node = nearest_node(launch);
    starts.emplace_back(node, longest_m - reach_m + distance_m(launch, nodes()[node]));
  }
  std::vector<double> spare_m = parts_->network().distances_from_m(starts);
  for (double& spare : spare_m) spare = longest_m - spare;
  return spare_m;
}

std::vector<int> WaterMap::node_owners(std::span<const Point> seeds) const {
  return parts_->network().nearest_seeds(seeds).source;
}

std::size_t WaterMap::nearest_node(Point position) const {
  return parts_->network().nearest_node(position);
}

std::vector<Point> WaterMap::spread_points(std::size_t count) const {
  if (count == 0) return {};
  // A coarse lattice can miss a thin lake altogether.
  for (double spacing_m = std::sqrt(area_m2() / static_cast<double>(count));; spacing_m *= 0.9) {
    std::vector<Point> points = parts_->fairway.water().lattice(spacing_m);
    if (points.size() * 4 >= count * 3) return points;
  }
}

}  // namespace flotilla
