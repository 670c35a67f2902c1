#include "planners/parts/routing.hpp"

#include <algorithm>
#include <cmath>

namespace flotilla {

Path path_head(std::span<const Point> path, double length_m) {
  Path head{path.front()};
  for (std::size_t i = 1; i < path.size() && length_m > 0; ++i) {
    const double leg_m = distance_m(path[i - 1], path[i]);
    head.push_back(leg_m <= length_m ? path[i] : between(path[i - 1], path[i], length_m / leg_m));
    length_m -= leg_m;
  }
  return head;
}

Path way_towards(const Workspace& water, Point from, Point to) {
  return water.route(from, water.nearest_navigable(to, water.part_of(from))).value_or(Path{from});
}

FollowRoute stops_along(std::span<const Point> path, double spacing_m, std::size_t most_stops) {
  constexpr double kLeastLastGap = 1e-6;  // Of the spacing: rounding must not double the last stop.
  const double last_inner_m = path_length_m(path) - kLeastLastGap * spacing_m;
  FollowRoute route;
  std::size_t stops = 0;
  double sailed_m = 0;
  for (std::size_t i = 1; i < path.size(); ++i) {
    const double leg_m = distance_m(path[i - 1], path[i]);
    while (true) {
      const double next_m = static_cast<double>(stops + 1) * spacing_m;
      if (next_m >= std::min(sailed_m + leg_m, last_inner_m)) break;
      route.waypoints.push_back({between(path[i - 1], path[i], (next_m - sailed_m) / leg_m)});
      if (++stops == most_stops) return route;
    }
    sailed_m += leg_m;
    route.waypoints.push_back({path[i], i + 1 == path.size()});
  }
  if (route.waypoints.empty()) route.waypoints.push_back({path.front()});
  return route;
}

FollowRoute even_stops_along(std::span<const Point> path, double spacing_m) {
  const double total_m = path_length_m(path);
  return stops_along(path, total_m / std::max(1.0, std::round(total_m / spacing_m)));
}

Path stops_of(const Task& task) {
  Path stops;
  if (const auto* route = std::get_if<FollowRoute>(&task)) {
    for (const auto& [position, stop] : route->waypoints) {
      if (stop) stops.push_back(position);
    }
  }
  return stops;
}

double range_to_keep_m(const Workspace& water, const MissionGoal& goal, const BoatView& boat,
                       Point position) {
  return goal.must_return ? water.route_length_m(position, boat.home) : 0;
}

double affordable_m(const Workspace& water, const MissionGoal& goal, const BoatView& boat,
                    std::span<const Point> path, double range_m) {
  const auto fits = [&](double length_m) {
    const Point end = path_head(path, length_m).back();
    return length_m + range_to_keep_m(water, goal, boat, end) <= range_m;
  };
  double high_m = std::clamp(range_m, 0.0, path_length_m(path));
  if (fits(high_m)) return high_m;
  // By the triangle inequality, going further never leaves more range to spare.
  constexpr int kHalvings = 10;
  double low_m = 0;
  for (int halving = 0; halving < kHalvings; ++halving) {
    const double middle_m = (low_m + high_m) / 2;
    (fits(middle_m) ? low_m : high_m) = middle_m;
  }
  return low_m;
}

bool may_reach(const MissionGoal& goal, const BoatView& boat, Point place) {
  const double back_m = goal.must_return ? distance_m(place, boat.home) : 0;
  return distance_m(boat.position, place) + back_m <= boat.range_left_m;
}

bool is_newcomer(const BoatView& boat) {
  return boat.stops_made == 0 && !std::holds_alternative<FollowRoute>(boat.task);
}

FollowRoute measure_here(const BoatView& boat) { return {{{boat.position}}}; }

Point random_place(const Workspace& water, Point from, Rng& rng) {
  constexpr int kMostDraws = 200;
  const int part = water.part_of(from);
  const std::span<const Point> nodes = water.nodes();
  const double jitter_m = node_spacing_m(water) / 2;
  Point place = from;
  for (int draw = 0; draw < kMostDraws; ++draw) {
    place = nodes[rng.below(nodes.size())];
    place = place + Point{rng.uniform(-jitter_m, jitter_m), rng.uniform(-jitter_m, jitter_m)};
    if (water.is_navigable(place) && water.part_of(place) == part) break;
  }
  return water.nearest_navigable(place, part);
}

double node_spacing_m(const Workspace& water) {
  return std::sqrt(water.area_m2() / static_cast<double>(water.nodes().size()));
}

}  // namespace flotilla
