#include "planners/horizon/decision.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "planners/horizon/budget.hpp"
#include "planners/horizon/local_view.hpp"
#include "planners/horizon/route/descent.hpp"
#include "planners/horizon/route/insertion.hpp"
#include "planners/horizon/route/order.hpp"
#include "planners/parts/routing.hpp"

namespace flotilla::horizon {
namespace {

// Evaluations of the error and its gradient, at an effort of 1.
constexpr double kWarmEvaluations = 6;
constexpr double kFirstEvaluations = 10;
/// A route is given out in about so many orders.
constexpr double kOrdersPerRoute = 9;
/// In spacings between readings: the most that a waypoint moves in one step of the descent.
constexpr double kMaxStep = 0.4;
/// A newcomer with this many stops spends one where it is: that costs no range, and a model learns
/// much from a reading by the shore.
constexpr double kStopsToSpareOne = 8;
/// The descent moves waypoints only a little, so this share of them are placed afresh each time.
constexpr double kRelocatedShare = 0.25;
/// A route with less than this share of its range to spare is limited by range.
constexpr double kTightShare = 0.05;

class Decision {
 public:
  Decision(const PlanRequest& request, const Settings& settings, Fleet& fleet, std::size_t id,
           int& routes_left, Rng& rng)
      : request_(request),
        settings_(settings),
        fleet_(fleet),
        view_(request, fleet, id, settings.intentional),
        id_(id),
        member_(fleet.member(id)),
        boat_(request.boats[*member_.boat]),
        routes_left_(routes_left),
        rng_(rng) {}

  Task task() {
    member_.current.clear();
    // A mission that ends by the clock or by its map has no use for a boat that is home early.
    if (!request_.stops_left && (request_.goal.duration_s || request_.goal.target_sd)) {
      member_.stops = std::max(member_.stops, default_stops(request_.goal, boat_));
    }
    if (allowance().waypoints == 0) {
      fleet_.retire(id_);
      return Retire{};
    }
    // An order that leaves the radio's reach is a long one, so it waits for the fleet to join.
    if (is_newcomer(boat_) && member_.stops >= kStopsToSpareOne &&
        (request_.goal.radio_reach || view_.is_in_a_gap(boat_.position))) {
      member_.current = {{boat_.position, request_.time_s}};
      member_.spend(1);
      fleet_.index_visits(id_);
      return measure_here(boat_);
    }
    return routes_left_ > 0 ? order(optimised(forecast_route())) : order_as_forecast();
  }

 private:
  [[nodiscard]] Allowance allowance() const {
    return allowance_for(request_.goal, boat_, member_.stops, member_.pass_stops,
                         fleet_.stops_per_waypoint(),
                         member_.route ? std::optional(member_.route->size()) : std::nullopt);
  }

  [[nodiscard]] int scaled(double work) const {
    return static_cast<int>(std::ceil(settings_.effort * work));
  }

  /// The last forecast, with as many waypoints as the boat is now allowed.
  Route forecast_route() {
    --routes_left_;
    Path waypoints;
    if (member_.route) {
      for (const Visit& visit : *member_.route) waypoints.push_back(visit.position);
    }
    const Allowance allowed = allowance();
    Route route(request_.water, boat_, allowed, waypoints);
    const auto relocated =
        member_.is_optimised
            ? static_cast<std::size_t>(kRelocatedShare * static_cast<double>(allowed.waypoints))
            : 0;
    if (waypoints.size() != allowed.waypoints || relocated > 0) {
      const Neighbourhood own = view_.region(std::max(allowed.waypoints, waypoints.size()), rng_);
      erase_waypoints(own, allowed.waypoints - relocated, route);
      insert_waypoints(request_.water, own, route, rng_);
    }
    if (waypoints.empty() || route.spare_m() < kTightShare * allowed.length_m) route.two_opt();
    if (route.spare_m() < 0)
      route.move_towards(Path(route.waypoints().begin(), route.waypoints().end()));
    return route;
  }

  Route optimised(Route route) {
    const bool is_new = !std::exchange(member_.is_optimised, true);
    for (const std::size_t id : view_.neighbours(route.waypoints())) {
      if (fleet_.member(id).route) continue;
      Decision neighbour(request_, settings_, fleet_, id, routes_left_, rng_);
      neighbour.store(neighbour.forecast_route(), 0);
    }
    const Neighbourhood around = view_.around(route.waypoints(), rng_);
    const double period_s = arrival_times_s(route, boat_, request_.time_s).back() - request_.time_s;
    const ExpectedError error(fleet_.survey().prior(), around, boat_, period_s);
    return descend(std::move(route), error, kMaxStep * around.spacing_m,
                   scaled(is_new ? kFirstEvaluations : kWarmEvaluations))
        .route;
  }

  /// Keeps the route as the boat's forecast, of which it has been given `legs`.
  void store(const Route& route, std::size_t legs) {
    const std::vector<double> times_s = arrival_times_s(route, boat_, request_.time_s);
    member_.route.emplace();
    for (std::size_t i = 0; i < times_s.size(); ++i) {
      (i < legs ? member_.current : *member_.route).push_back({route.waypoints()[i], times_s[i]});
    }
    fleet_.index_visits(id_);
  }

  /// How many of `count` waypoints go into one order.
  [[nodiscard]] double legs_to_order(double count) const {
    // Boats that launch together join one by one, so the first plan may not know of them all.
    const double wanted = is_newcomer(boat_) ? 1 : fleet_.mean_waypoints() / kOrdersPerRoute;
    return std::min(std::round(std::max({wanted, 1.0, 1 / fleet_.stops_per_waypoint()})), count);
  }

  /// At least `legs`, and on until the boat is where it can ask for more.
  template <class Waypoints, class Position>
  [[nodiscard]] double legs_into_reach(double legs, const Waypoints& waypoints,
                                       Position position) const {
    const std::optional<Disc>& reach = request_.goal.radio_reach;
    auto count = static_cast<std::size_t>(legs);
    while (reach && count < waypoints.size() &&
           !reach->contains(std::invoke(position, waypoints[count - 1])))
      ++count;
    return static_cast<double>(count);
  }

  FollowRoute order_as_forecast() {
    if (member_.route && !member_.route->empty()) {
      std::vector<Visit>& route = *member_.route;
      const auto end = route.begin() +
                       std::lround(legs_into_reach(legs_to_order(static_cast<double>(route.size())),
                                                   route, &Visit::position));
      member_.current.assign(route.begin(), end);
      route.erase(route.begin(), end);
    } else {
      const Cells& cells = fleet_.survey().cells();
      const Point centre = member_.region.empty()
                               ? random_place(request_.water, boat_.position, rng_)
                               : cells.centre(member_.region[rng_.below(member_.region.size())]);
      member_.current = {{request_.water.nearest_navigable(centre, cells.part()), request_.time_s}};
      fleet_.index_visits(id_);
    }
    FollowRoute order;
    for (const Visit& visit : member_.current) order.waypoints.push_back({visit.position});
    member_.spend(static_cast<double>(order.waypoints.size()));
    return order;
  }

  FollowRoute order(const Route& route) {
    const auto count = static_cast<double>(route.waypoints().size());
    const double legs = legs_into_reach(legs_to_order(count), route.waypoints(), std::identity());
    const double planned_stops =
        std::round(member_.stops) * route.allowance().length_m / planned_range_m(boat_);
    const double stops = std::max(1.0, std::round(planned_stops * legs / count));
    member_.spend(stops);
    store(route, static_cast<std::size_t>(legs));
    return order_for(route, static_cast<std::size_t>(legs), static_cast<std::size_t>(stops));
  }

  const PlanRequest& request_;
  const Settings& settings_;
  Fleet& fleet_;
  LocalView view_;
  std::size_t id_;
  Member& member_;
  const BoatView& boat_;
  int& routes_left_;
  Rng& rng_;
};

}  // namespace

Task decide(const PlanRequest& request, const Settings& settings, Fleet& fleet, std::size_t id,
            int& routes_left, Rng& rng) {
  return Decision(request, settings, fleet, id, routes_left, rng).task();
}

}  // namespace flotilla::horizon
