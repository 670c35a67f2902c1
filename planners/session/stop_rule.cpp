#include "planners/session/stop_rule.hpp"

#include <cmath>
#include <optional>
#include <set>
#include <utility>

#include "planners/parts/routing.hpp"

namespace flotilla {
namespace {

class StopAnywhere final : public StopRule {
 public:
  explicit StopAnywhere(const PlanRequest& request) : request_(request) {}

  void reserve(const BoatView& /*boat*/, const Task& /*task*/) override {}

  [[nodiscard]] FollowRoute placed(const FollowRoute& wanted, const BoatView& boat,
                                   const Warn& warn) const override {
    constexpr double kFarthestM = 1e8;
    const Workspace& workspace = request_.workspace_of(boat);
    const WaterMap& map = request_.water;
    const int part = workspace.part_of(boat.position);
    FollowRoute route;
    bool warned = false;
    for (const auto& [position, stop] : wanted.waypoints) {
      const bool usable = length_m(position) < kFarthestM;  // False for NaN too.
      if (usable) route.waypoints.push_back({workspace.nearest_navigable(position, part), stop});
      if (usable && map.is_water(position) && map.part_of(position) == map.part_of(boat.position))
        continue;
      if (std::exchange(warned, true)) continue;
      warn(fmt::format("a goal at ({:.0f}, {:.0f}) m, which is not on its water", position.x,
                       position.y));
    }
    if (route.waypoints.empty()) warn("a route with no usable waypoint");
    return route;
  }

  /// One stop spacing towards a random place.
  [[nodiscard]] Task substitute(const RouteFitter& fitter, Rng& rng) const override {
    constexpr int kMostDraws = 8;
    const Point from = fitter.boat().position;
    for (int draw = 0; draw < kMostDraws; ++draw) {
      const Point goal = random_place(fitter.workspace(), from, rng);
      FollowRoute route = fitter.fitted(stops_along(way_towards(fitter.workspace(), from, goal),
                                                    request_.goal.stop_spacing_m, 1));
      if (route.waypoints.empty()) break;
      if (!fitter.repeats(route)) return route;
    }
    return final_stop(fitter);
  }

  /// The way home must be sailed anyway, so the boat measures along it.
  [[nodiscard]] Task final_stop(const RouteFitter& fitter) const override {
    if (!request_.goal.must_return) return Retire{};
    const Path way = way_towards(fitter.workspace(), fitter.boat().position, fitter.boat().home);
    const double way_m = path_length_m(way);
    const double legs = std::round(way_m / request_.goal.stop_spacing_m);
    if (legs < 2) return Retire{};
    FollowRoute route = fitter.fitted(stops_along(way, way_m / legs, 1));
    if (route.waypoints.empty() || fitter.repeats(route)) return Retire{};
    return route;
  }

 private:
  const PlanRequest& request_;
};

/// Each stop moves to the nearest site that is neither measured nor on some boat's route.
class StopAtSites final : public StopRule {
 public:
  explicit StopAtSites(const PlanRequest& request) : request_(request) {}

  void reserve(const BoatView& boat, const Task& task) override {
    for (const Point stop : stops_of(task)) reserve_site(boat, stop, reserved_);
  }

  [[nodiscard]] FollowRoute placed(const FollowRoute& wanted, const BoatView& boat,
                                   const Warn& /*warn*/) const override {
    Reserved reserved = reserved_;
    FollowRoute route;
    for (const Point place : stops_of(wanted)) {
      const std::optional<Point> stop = nearest_stop(boat, place, reserved);
      if (!stop) continue;
      reserve_site(boat, *stop, reserved);
      route.waypoints.push_back({*stop});
    }
    return route;
  }

  [[nodiscard]] Task substitute(const RouteFitter& fitter, Rng& /*rng*/) const override {
    return final_stop(fitter);
  }

  /// The nearest free site, other than one at which the boat has just failed to get a reading.
  [[nodiscard]] Task final_stop(const RouteFitter& fitter) const override {
    const BoatView& boat = fitter.boat();
    Reserved reserved = reserved_;
    if (!is_newcomer(boat)) reserve_site(boat, boat.position, reserved);
    const std::optional<Point> stop = nearest_stop(boat, boat.position, reserved);
    FollowRoute route = stop ? fitter.fitted({{{*stop}}}) : FollowRoute{};
    if (route.waypoints.empty()) return Retire{};
    return route;
  }

 private:
  using Reserved = std::set<std::pair<double, double>>;

  void reserve_site(const BoatView& boat, Point stop, Reserved& reserved) const {
    const Point site = request_.workspace_of(boat).place_measured_at(stop);
    reserved.emplace(site.x, site.y);
  }

  /// Where the boat stands to measure the free site nearest to `place` that it has a route to.
  [[nodiscard]] std::optional<Point> nearest_stop(const BoatView& boat, Point place,
                                                  const Reserved& reserved) const {
    const Workspace& workspace = request_.workspace_of(boat);
    const int part = workspace.part_of(boat.position);
    std::optional<Point> nearest;
    double nearest_m = HUGE_VAL;
    for (const Point site : request_.sites) {
      const double away_m = distance_m(site, place);
      if (!(away_m < nearest_m) || reserved.contains({site.x, site.y})) continue;
      const std::optional<Point> stop = workspace.stop_for(site);
      if (!stop || workspace.part_of(*stop) != part) continue;
      nearest = stop;
      nearest_m = away_m;
    }
    return nearest;
  }

  const PlanRequest& request_;
  Reserved reserved_;
};

}  // namespace

std::unique_ptr<StopRule> StopRule::of(const PlanRequest& request) {
  if (request.sites.empty()) return std::make_unique<StopAnywhere>(request);
  return std::make_unique<StopAtSites>(request);
}

}  // namespace flotilla
