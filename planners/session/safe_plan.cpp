#include "planners/session/safe_plan.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <map>
#include <utility>

#include "planners/parts/ground.hpp"
#include "planners/parts/routing.hpp"
#include "planners/session/site_book.hpp"

namespace flotilla {
namespace {

/// A route that is cut uses this share of the range, because no hull follows its line exactly.
constexpr double kCutShare = 0.99;
/// In stop spacings: a cut that leaves less than this since the last stop is not worth another.
constexpr double kShortestCut = 0.1;
/// In stop spacings, and in metres: stops nearer than either count as the same place.
constexpr double kSamePlace = 0.01;
constexpr double kSamePlaceM = 2;

/// Makes one boat's task safe.
class TaskMender {
 public:
  TaskMender(const PlanRequest& request, const BoatView& boat, const SiteBook& book, int most_stops,
             Rng& rng, std::vector<std::string>& warnings)
      : request_(on_own_area(request, boat)),
        whole_(request.water),
        water_(request_.water),
        ground_(ground_of(request, boat)),
        book_(book),
        boat_(boat),
        spacing_m_(request.goal.stop_spacing_m),
        time_left_s_(request.goal.duration_s.value_or(HUGE_VAL) - request.time_s),
        most_stops_(most_stops),
        rng_(rng),
        warnings_(warnings) {}

  Task mend(const std::optional<Task>& task) {
    if (most_stops_ <= 0 || spare_m(boat_.position) < 0) return Retire{};
    if (!task) return instead("no task");
    return std::visit([this](const auto& kind) { return mend_kind(kind); }, *task);
  }

 private:
  static Task mend_kind(const Retire& retire) { return retire; }

  Task mend_kind(const Hold& hold) {
    if (!std::isfinite(hold.duration_s) || hold.duration_s < 0) return instead("an invalid hold");
    if (!request_.goal.duration_s) return hold;
    // The boat must ask again in time to be sent home.
    const double way_home_m = range_to_keep_m(request_, boat_, boat_.position);
    const double spare_s = time_left_s_ - (way_home_m > 0 ? way_home_m / boat_.speed_mps : 0);
    if (spare_s < 1) return Retire{};
    return Hold{hold.duration_s > 0 ? std::min(hold.duration_s, spare_s) : spare_s};
  }

  /// The boat checks it, as only the boat knows its behaviours.
  static Task mend_kind(const CustomTask& custom) { return custom; }

  Task mend_kind(const TrackLevel& track) {
    if (has_sites()) return instead("a level to track, but only the sites may be measured");
    const bool known =
        track.parameter >= 0 && std::cmp_less(track.parameter, request_.models.size());
    if (!known || !std::isfinite(track.level)) return instead("a level that cannot be tracked");
    if (spare_m(boat_.position) < kShortestCut * spacing_m_) return Retire{};
    return track;
  }

  Task mend_kind(const FollowRoute& wanted) {
    const FollowRoute placed = has_sites() ? on_sites(wanted) : on_navigable_water(wanted);
    if (placed.waypoints.empty() && has_sites()) return wander();
    if (placed.waypoints.empty()) return instead("a route with no usable waypoint");
    FollowRoute route = fitted(placed);
    if (route.waypoints.empty()) return homeward();
    if (repeats(route)) return wander();
    return route;
  }

  Task instead(std::string_view what) {
    warn(what);
    return wander();
  }

  void warn(std::string_view what) {
    warnings_.push_back(fmt::format("the planner gave {} {}", boat_.name, what));
  }

  /// The range and time that would be left at `position`, in metres, after keeping the way home.
  [[nodiscard]] double spare_m(Point position) const {
    return std::min(boat_.range_left_m, time_as_m(0)) - range_to_keep_m(request_, boat_, position);
  }

  /// How far the boat can sail in the time that is left once it has made `stops`.
  [[nodiscard]] double time_as_m(int stops) const {
    if (!request_.goal.duration_s) return HUGE_VAL;
    return (time_left_s_ - stops * boat_.dwell_s) * boat_.speed_mps;
  }

  FollowRoute on_navigable_water(const FollowRoute& wanted) {
    constexpr double kFarthestM = 1e8;  // Also false for NaN.
    const int part = water_.part_of(boat_.position);
    FollowRoute placed;
    bool warned = false;
    for (const auto& [position, stop] : wanted.waypoints) {
      const bool usable = length_m(position) < kFarthestM;
      if (usable) placed.waypoints.push_back({water_.nearest_navigable(position, part), stop});
      if (usable && whole_.is_water(position) &&
          whole_.part_of(position) == whole_.part_of(boat_.position))
        continue;
      if (std::exchange(warned, true)) continue;
      warn(fmt::format("a goal at ({:.0f}, {:.0f}) m, which is not on its water", position.x,
                       position.y));
    }
    return placed;
  }

  [[nodiscard]] bool has_sites() const { return !request_.sites.empty(); }

  /// Each stop moves to the nearest free site.
  [[nodiscard]] FollowRoute on_sites(const FollowRoute& wanted) const {
    SiteBook book = book_;
    FollowRoute placed;
    for (const Point place : stops_of(wanted)) {
      const std::optional<Point> stop = book.nearest_stop(boat_, place);
      if (!stop) continue;
      book.take(*stop);
      placed.waypoints.push_back({*stop});
    }
    return placed;
  }

  /// The nearest free site, other than one at which the boat has just failed to get a reading.
  [[nodiscard]] Task nearest_site() const {
    SiteBook book = book_;
    if (!is_newcomer(boat_)) book.take(boat_.position);
    const std::optional<Point> stop = book.nearest_stop(boat_, boat_.position);
    FollowRoute route = stop ? fitted({{{*stop}}}) : FollowRoute{};
    if (route.waypoints.empty()) return Retire{};
    return route;
  }

  /// Takes each leg round land, and cuts the route where range, time or stops run out.
  [[nodiscard]] FollowRoute fitted(const FollowRoute& wanted) const {
    FollowRoute route;
    Point at = boat_.position;
    double sailed_m = 0;
    double last_stop_m = 0;
    int stops = 0;
    for (const Waypoint& waypoint : wanted.waypoints) {
      const std::optional<Path> leg = ground_.way(at, waypoint.position);
      if (!leg) continue;
      const double range_m = std::min(boat_.range_left_m, time_as_m(stops + 1)) - sailed_m;
      const double leg_m = path_length_m(*leg);
      if (leg_m + range_to_keep_m(request_, boat_, waypoint.position) > range_m) {
        const double cut_m = affordable_m(request_, boat_, *leg, kCutShare * range_m);
        if (!has_sites() && sailed_m + cut_m - last_stop_m >= kShortestCut * spacing_m_) {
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

  static void append(FollowRoute& route, const Path& leg, bool stop) {
    for (std::size_t i = 1; i + 1 < leg.size(); ++i) route.waypoints.push_back({leg[i], false});
    route.waypoints.push_back({leg.back(), stop});
  }

  /// Whether the route only does again what the boat has just done.
  [[nodiscard]] bool repeats(const FollowRoute& route) const {
    if (is_newcomer(boat_)) return false;
    const auto stays_near = [&](Point place) {
      return std::ranges::all_of(route.waypoints, [&](const Waypoint& waypoint) {
        return distance_m(waypoint.position, place) <
               std::max(kSamePlaceM, kSamePlace * spacing_m_);
      });
    };
    const auto* last = std::get_if<FollowRoute>(&boat_.task);
    const bool finished_route = boat_.asking && last != nullptr && !last->waypoints.empty();
    return stays_near(boat_.position) ||
           (finished_route && stays_near(last->waypoints.back().position));
  }

  /// One stop spacing towards anywhere else.
  Task wander() {
    constexpr int kMostDraws = 8;
    if (has_sites()) return nearest_site();
    for (int draw = 0; draw < kMostDraws; ++draw) {
      const Point goal = random_place(water_, boat_.position, rng_);
      FollowRoute route =
          fitted(stops_along(way_towards(water_, boat_.position, goal), spacing_m_, 1));
      if (route.waypoints.empty()) break;
      if (!repeats(route)) return route;
    }
    return homeward();
  }

  /// The way home must be sailed anyway, so the boat measures along it.
  [[nodiscard]] Task homeward() const {
    if (has_sites()) return nearest_site();
    if (!request_.goal.must_return) return Retire{};
    const Path way = way_towards(water_, boat_.position, boat_.home);
    const double way_m = path_length_m(way);
    const double legs = std::round(way_m / spacing_m_);
    if (legs < 2) return Retire{};
    FollowRoute route = fitted(stops_along(way, way_m / legs, 1));
    if (route.waypoints.empty() || repeats(route)) return Retire{};
    return route;
  }

  PlanRequest request_;
  const WaterMap& whole_;
  const WaterMap& water_;  ///< The boat's own part of the whole.
  Ground ground_;
  const SiteBook& book_;
  const BoatView& boat_;
  double spacing_m_;
  double time_left_s_;
  int most_stops_;
  Rng& rng_;
  std::vector<std::string>& warnings_;
};

/// The task wanted for each boat that has one or is asking, in order of boat.
std::map<std::size_t, std::optional<Task>> wanted_tasks(const PlanRequest& request,
                                                        std::vector<Assignment> assignments,
                                                        std::vector<std::string>& warnings) {
  std::map<std::size_t, std::optional<Task>> tasks;
  for (Assignment& assignment : assignments) {
    if (assignment.boat >= request.boats.size()) {
      warnings.emplace_back("the planner gave a task to an unknown boat");
    } else if (!tasks.emplace(assignment.boat, std::move(assignment.task)).second) {
      warnings.push_back(
          fmt::format("the planner gave {} two tasks", request.boats[assignment.boat].name));
    }
  }
  for (std::size_t boat = 0; boat < request.boats.size(); ++boat) {
    if (request.boats[boat].asking) tasks.try_emplace(boat);
  }
  return tasks;
}

}  // namespace

CheckedPlan make_safe(const PlanRequest& request, Plan plan, Rng& rng) {
  CheckedPlan checked{{{}, std::move(plan.memory)}};
  int stops_left = request.stops_left.value_or(INT_MAX);
  auto waiting = static_cast<int>(std::ranges::count(request.boats, true, &BoatView::asking));
  const auto tasks = wanted_tasks(request, std::move(plan.assignments), checked.warnings);
  SiteBook book(request);
  for (std::size_t index = 0; index < request.boats.size() && !request.sites.empty(); ++index) {
    if (!tasks.contains(index)) book.take_stops_of(request.boats[index].task);
  }
  for (const auto& [index, wanted] : tasks) {
    const BoatView& boat = request.boats[index];
    if (boat.asking) --waiting;
    // A stop is kept back for each boat that is still to be answered.
    const int most_stops =
        std::max(stops_left - waiting, boat.asking ? std::min(stops_left, 1) : 0);
    const bool retiring = wanted && std::holds_alternative<Retire>(*wanted);
    if (!boat.asking && !retiring && most_stops <= 0) continue;  // It keeps the stops it has.
    Task task =
        retiring ? Task{Retire{}}
                 : TaskMender(request, boat, book, most_stops, rng, checked.warnings).mend(wanted);
    stops_left -= static_cast<int>(stops_of(task).size());
    book.take_stops_of(task);
    checked.plan.assignments.push_back({index, std::move(task)});
  }
  return checked;
}

}  // namespace flotilla
