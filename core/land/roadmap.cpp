#include "core/land/roadmap.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/rng.hpp"

namespace flotilla {

/// One draw in each square of a lattice leaves no large gaps, and wastes none on a thin area.
Path Roadmap::draw_nodes(const Workspace& area, std::size_t count, double spacing_m) {
  Rng rng(0);
  Path nodes;
  for (const Point centre : area.spread_points(count)) {
    const Point node = centre + Point{rng.uniform(-0.5, 0.5), rng.uniform(-0.5, 0.5)} * spacing_m;
    if (area.is_navigable(node)) nodes.push_back(node);
  }
  return nodes;
}

Roadmap::Roadmap(const Workspace& area, const Terrain& terrain)
    : Roadmap(area, terrain,
              std::sqrt(area.area_m2() / static_cast<double>(terrain.roadmap_points))) {}

Roadmap::Roadmap(const Workspace& area, const Terrain& terrain, double spacing_m)
    : area_(area),
      terrain_(terrain),
      nodes_(draw_nodes(area, terrain.roadmap_points, spacing_m)),
      // The radius at which routes tend to the best ones (Karaman and Frazzoli, 2011).
      reach_m_(spacing_m * std::sqrt(6 * std::log(terrain.roadmap_points) / std::numbers::pi)),
      index_(nodes_) {
  std::vector<water::Graph::Leg> legs;
  std::vector<double> costs_m;
  for (int node = 0; node < std::ssize(nodes_); ++node) {
    for (const auto& [other, cost_m] : links(nodes_[node])) {
      if (other <= node) continue;
      legs.emplace_back(node, other);
      costs_m.push_back(cost_m);
    }
  }
  graph_ = std::make_unique<water::Graph>(nodes_, legs, costs_m);
}

double Roadmap::leg_cost_m(Point from, Point to) const {
  return area_.is_clear(from, to) ? terrain_.cost_m(from, to) : water::kInfinity;
}

double Roadmap::path_cost_m(const std::optional<Path>& path) const {
  if (!path) return water::kInfinity;
  double total_m = 0;
  for (std::size_t i = 1; i < path->size(); ++i)
    total_m += terrain_.cost_m((*path)[i - 1], (*path)[i]);
  return total_m;
}

std::vector<std::pair<int, double>> Roadmap::links(Point position) const {
  std::vector<std::pair<int, double>> found;
  for (const PointIndex::Found& node : index_.within(position, reach_m_)) {
    const double cost_m = leg_cost_m(position, nodes_[node.index]);
    if (std::isfinite(cost_m)) found.emplace_back(node.index, cost_m);
  }
  return found;
}

water::Labels Roadmap::search(Point from) const {
  water::Labels labels(nodes_.size());
  for (const auto& [node, cost_m] : links(from)) labels.offer(node, cost_m, 0);
  graph_->dijkstra(labels);
  return labels;
}

Roadmap::Arrival Roadmap::arrive(const water::Labels& labels, Point from, Point to) const {
  Arrival best{leg_cost_m(from, to)};
  for (const PointIndex::Found& node : index_.within(to, reach_m_)) {
    // No leg costs less than its length, which rules most out without a look at the terrain.
    const double so_far_m = labels.distance_m[node.index];
    if (so_far_m + node.distance_m() >= best.cost_m) continue;
    const double cost_m = so_far_m + leg_cost_m(nodes_[node.index], to);
    if (cost_m < best.cost_m) best = {cost_m, static_cast<int>(node.index)};
  }
  return best;
}

// A roadmap can miss a narrow pass, so the area's own shortest route stands in where it has none.

std::vector<double> Roadmap::costs_m(Point from, std::span<const Point> places) const {
  const water::Labels labels = search(from);
  std::vector<double> costs;
  for (const Point to : places) {
    const double cost_m = arrive(labels, from, to).cost_m;
    costs.push_back(std::isfinite(cost_m) ? cost_m : path_cost_m(area_.route(from, to)));
  }
  return costs;
}

std::optional<Path> Roadmap::route(Point from, Point to) const {
  const water::Labels labels = search(from);
  const Arrival arrival = arrive(labels, from, to);
  std::optional<Path> shortest = area_.route(from, to);
  if (!std::isfinite(arrival.cost_m)) return shortest;
  Path way{to};
  for (int node = arrival.node; node >= 0; node = labels.previous[node])
    way.push_back(nodes_[node]);
  way.push_back(from);
  std::ranges::reverse(way);
  way = straightened(way);
  return path_cost_m(shortest) < path_cost_m(way) ? shortest : way;
}

/// Drops each corner that saves nothing.
Path Roadmap::straightened(const Path& way) const {
  Path kept{way.front()};
  for (std::size_t i = 1; i + 1 < way.size(); ++i) {
    const double by_corner_m =
        terrain_.cost_m(kept.back(), way[i]) + terrain_.cost_m(way[i], way[i + 1]);
    if (leg_cost_m(kept.back(), way[i + 1]) > by_corner_m) kept.push_back(way[i]);
  }
  kept.push_back(way.back());
  return kept;
}

}  // namespace flotilla
