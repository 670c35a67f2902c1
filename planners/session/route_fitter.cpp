#include "planners/session/route_fitter.hpp"

#include <algorithm>
#include <cmath>

#include "planners/parts/routing.hpp"

namespace flotilla {
namespace {

/// A route that is cut uses this share of the range, because no hull follows its line exactly.
constexpr double kCutShare = 0.99;
/// In stop spacings: a stop that is nearer than this to the last one is not worth making.
constexpr double kShortestStep = 0.1;
/// In stop spacings, and in metres: stops nearer than either count as the same place.
constexpr double kSameStopShare = 0.01;
constexpr double kSameStopM = 2;

void append(FollowRoute& route, const Path& leg, bool stop) {
  for (std::size_t i = 1; i + 1 < leg.size(); ++i) route.waypoints.push_back({leg[i], false});
  route.waypoints.push_back({leg.back(), stop});
}

}  // namespace

RouteFitter::RouteFitter(const PlanRequest& request, const BoatView& boat, int most_stops)
    : goal_(request.goal),
      boat_(boat),
      workspace_(request.workspace_of(boat)),
      time_left_s_(request.goal.duration_s.value_or(HUGE_VAL) - request.time_s),
      most_stops_(most_stops) {}

bool RouteFitter::can_move_on() const { return spare_m() >= kShortestStep * goal_.stop_spacing_m; }

double RouteFitter::spare_s() const {
  const double home_m = way_home_m(boat_.position);
  return time_left_s_ - (home_m > 0 ? home_m / boat_.speed_mps : 0);
}

double RouteFitter::way_home_m(Point from) const {
  return range_to_keep_m(workspace_, goal_, boat_, from);
}

double RouteFitter::budget_m(int stops) const {
  if (!goal_.duration_s) return boat_.range_left_m;
  return std::min(boat_.range_left_m, (time_left_s_ - stops * boat_.dwell_s) * boat_.speed_mps);
}

FollowRoute RouteFitter::fitted(const FollowRoute& wanted) const {
  FollowRoute route;
  Point at = boat_.position;
  double sailed_m = 0;
  double last_stop_m = 0;
  int stops = 0;
  for (const Waypoint& waypoint : wanted.waypoints) {
    const std::optional<Path> leg = workspace_.cheapest_route(at, waypoint.position);
    if (!leg) continue;
    const double range_m = budget_m(stops + 1) - sailed_m;
    const double leg_m = path_length_m(*leg);
    if (leg_m + way_home_m(waypoint.position) > range_m) {
      const double cut_m = affordable_m(workspace_, goal_, boat_, *leg, kCutShare * range_m);
      if (workspace_.may_stop_anywhere() &&
          sailed_m + cut_m - last_stop_m >= kShortestStep * goal_.stop_spacing_m) {
        append(route, path_head(*leg, cut_m), true);
      }
      while (!route.waypoints.empty() && !route.waypoints.back().stop) route.waypoints.pop_back();
      break;
    }
    append(route, *leg, waypoint.stop);
    at = waypoint.position;
    sailed_m += leg_m;
    if (!waypoint.stop) continue;
    last_stop_m = sailed_m;
    if (++stops == most_stops_) break;
  }
  return route;
}

bool RouteFitter::repeats(const FollowRoute& route) const {
  if (is_newcomer(boat_)) return false;
  const double same_place_m = std::max(kSameStopM, kSameStopShare * goal_.stop_spacing_m);
  const auto stays_near = [&](Point place) {
    return std::ranges::all_of(route.waypoints, [&](const Waypoint& waypoint) {
      return distance_m(waypoint.position, place) < same_place_m;
    });
  };
  const auto* last = std::get_if<FollowRoute>(&boat_.task);
  const bool finished_route = boat_.asking && last != nullptr && !last->waypoints.empty();
  return stays_near(boat_.position) ||
         (finished_route && stays_near(last->waypoints.back().position));
}

}  // namespace flotilla
