#include "core/water/workspace.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/lazy.hpp"
#include "core/water/routing/node_network.hpp"
#include "core/water/routing/router.hpp"

namespace flotilla {
namespace {

/// Routing compares every pair of corners in a part.
constexpr std::size_t kMaxPartVertices = 100'000;

Result<std::vector<Polygon>> inset_parts(std::span<const Polygon> outline,
                                         std::span<const Polygon> obstacles, double margin_m) {
  std::vector<Polygon> parts = FLOTILLA_TRY(
      obstacles.empty() ? inset(outline, margin_m)
                        : inset(FLOTILLA_TRY(difference(outline, obstacles)), margin_m));
  if (parts.empty()) {
    return invalid("the map has no navigable water: none of its {:.0f} m² is {} m from {}",
                   area_m2(outline), margin_m,
                   obstacles.empty() ? "the shore" : "the shore and the keep-out zones");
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

struct Workspace::Geometry {
  Geometry(std::span<const Polygon> outline, std::span<const Polygon> obstacles, double margin_m,
           std::vector<Polygon> parts)
      : area_m2(flotilla::area_m2(outline)),
        free_space(outline, obstacles, margin_m, std::move(parts)) {}

  // Built on first use: a boat needs no nodes, and a map of samples needs no routes.
  const water::Router& router() const {
    return lazy_router.get([&](auto& slot) { slot.emplace(free_space); });
  }
  const water::NodeNetwork& network() const {
    return lazy_network.get([&](auto& slot) { slot.emplace(free_space); });
  }

  std::optional<LonLat> origin;
  double area_m2;
  water::FreeSpace free_space;
  Lazy<water::Router> lazy_router;
  Lazy<water::NodeNetwork> lazy_network;
};

Result<std::shared_ptr<Workspace::Geometry>> Workspace::build_geometry(
    std::span<const Polygon> outline, std::span<const Polygon> obstacles, double margin_m,
    std::optional<LonLat> origin) {
  std::vector<Polygon> parts = FLOTILLA_TRY(inset_parts(outline, obstacles, margin_m));
  auto geometry = std::make_shared<Geometry>(outline, obstacles, margin_m, std::move(parts));
  geometry->origin = origin;
  return geometry;
}

Workspace::Workspace(std::shared_ptr<Geometry> geometry) : geometry_(std::move(geometry)) {}
Workspace::~Workspace() = default;

const water::FreeSpace& Workspace::free_space() const { return geometry_->free_space; }

std::optional<LonLat> Workspace::origin() const { return geometry_->origin; }
double Workspace::margin_m() const { return free_space().margin_m(); }
double Workspace::area_m2() const { return geometry_->area_m2; }
Box Workspace::bounds() const { return free_space().outline().edges().bounds(); }
bool Workspace::contains(Point position) const { return free_space().outline().contains(position); }
double Workspace::clearance_m(Point position) const { return free_space().clearance_m(position); }
bool Workspace::is_navigable(Point position) const { return free_space().is_navigable(position); }
bool Workspace::is_clear(Point from, Point to) const { return free_space().is_clear(from, to); }
std::span<const Polygon> Workspace::navigable_parts() const { return free_space().parts(); }

int Workspace::part_of(Point position) const {
  return navigable_parts().size() == 1 ? 0 : free_space().entry_or_nearest(position).id;
}

Point Workspace::nearest_navigable(Point position, int part) const {
  const water::FreeSpace& space = free_space();
  if (const auto entry = space.entry(position); entry && entry->id == part) {
    return is_clear(position, entry->position) ? position : entry->position;
  }
  const auto nearest = space.inner().edges().nearest_if(
      position, water::kInfinity, [&](const water::Foot& foot) { return foot.id == part; });
  return nearest ? nearest->position : space.entry_or_nearest(position).position;
}

std::optional<Point> Workspace::stop_for(Point place) const {
  return is_navigable(place) ? std::optional(place) : std::nullopt;
}

std::optional<Path> Workspace::route(Point from, Point to) const {
  if (is_clear(from, to)) return Path{from, to};
  return geometry_->router().route(from, to);
}

double Workspace::route_length_m(Point from, Point to) const {
  if (is_clear(from, to)) return distance_m(from, to);
  const std::optional<Path> path = geometry_->router().route(from, to);
  return path ? path_length_m(*path) : water::kInfinity;
}

std::optional<Path> Workspace::cheapest_route(Point from, Point to) const {
  return route(from, to);
}

std::vector<double> Workspace::travel_costs_m(Point from, std::span<const Point> places) const {
  std::vector<double> costs_m;
  costs_m.reserve(places.size());
  for (const Point to : places) costs_m.push_back(route_length_m(from, to));
  return costs_m;
}

std::span<const Point> Workspace::nodes() const { return geometry_->network().nodes(); }

std::vector<double> Workspace::node_distances_m(Point from) const {
  std::vector<double> distances_m = geometry_->network().nearest_seeds({&from, 1}).distance_m;
  const double way_in_m = free_space().entry_or_nearest(from).distance_m;
  for (double& distance : distances_m) distance += way_in_m;
  return distances_m;
}

std::vector<double> Workspace::node_spare_range_m(std::span<const Reach> vehicles) const {
  // One search serves all vehicles, if each starts as far behind as its reach falls short.
  double longest_m = 0;
  for (const Reach& vehicle : vehicles) longest_m = std::max(longest_m, vehicle.distance_m);
  std::vector<std::pair<std::size_t, double>> starts;
  for (const auto& [launch, reach_m] : vehicles) {
    const std::size_t node = nearest_node(launch);
    starts.emplace_back(node, longest_m - reach_m + distance_m(launch, nodes()[node]));
  }
  std::vector<double> spare_m = geometry_->network().distances_from_m(starts);
  for (double& spare : spare_m) spare = longest_m - spare;
  return spare_m;
}

std::vector<int> Workspace::node_owners(std::span<const Point> seeds) const {
  return geometry_->network().nearest_seeds(seeds).source;
}

std::size_t Workspace::nearest_node(Point position) const {
  return geometry_->network().nearest_node(position);
}

std::vector<Point> Workspace::spread_points(std::size_t count) const {
  constexpr double kLeastShareOfCount = 0.75;
  constexpr double kRefinement = 0.9;
  if (count == 0) return {};
  const auto wanted = static_cast<double>(count);
  // A coarse lattice can miss a thin lake altogether.
  for (double spacing_m = std::sqrt(area_m2() / wanted);; spacing_m *= kRefinement) {
    std::vector<Point> points = free_space().outline().lattice(spacing_m);
    if (static_cast<double>(points.size()) >= kLeastShareOfCount * wanted) return points;
  }
}

}  // namespace flotilla
