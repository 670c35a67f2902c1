#include "planners/horizon/decision.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "planners/horizon/budget.hpp"
#include "planners/horizon/refine.hpp"
#include "planners/horizon/sketch.hpp"
#include "planners/parts/routing.hpp"
#include "planners/registry.hpp"

namespace flotilla::horizon {
namespace {

constexpr int kMostEvaluations = 20'000;

// Evaluations of the error and its gradient, at an effort of 1.
constexpr double kWarmEvaluations = 8;
constexpr double kSketchEvaluations = 16;
constexpr double kFinalEvaluations = 30;
// Fresh sketches that rival the last plan.
constexpr double kSketchesAtLaunch = 8;
constexpr double kSketchesAtChange = 3;
/// A newcomer with this many stops spends one where it is: that costs no range, and a model learns
/// much from a reading by the shore.
constexpr std::size_t kStopsToSpareOne = 8;

/// The leg, taken on to the shore if it ends close to it at a turn away. The expected error
/// undervalues that: a model learns how a field changes towards the shore only from readings there.
Path touching_shore(const WaterMap& water, const Course& course, std::size_t leg) {
  constexpr double kFarthest = 0.05;  // Of the water's size.
  const Point stop = course.leg_end(leg);
  const double offshore_m = water.clearance_m(stop);
  if (offshore_m >=
      std::min({kFarthest * std::sqrt(water.area_m2()), water.clearance_m(course.leg_start(leg)),
                water.clearance_m(course.leg_end(leg + 1))})) {
    return course.leg_path(leg);
  }
  const Point seaward{water.clearance_m(stop + Point{1, 0}) - offshore_m,
                      water.clearance_m(stop + Point{0, 1}) - offshore_m};
  const Point shore = water.nearest_navigable(
      stop - seaward * (offshore_m - water.spec().shore_margin_m), water.part_of(stop));
  return water.is_clear(stop, shore) ? way_towards(water, course.leg_start(leg), shore)
                                     : course.leg_path(leg);
}

class Decision {
 public:
  Decision(const PlanRequest& request, const Settings& settings, const Patch& patch,
           const Tours& tours, Rng& rng)
      : request_(request), settings_(settings), patch_(patch), rng_(rng) {
    recall(tours);
  }

  Outcome outcome() {
    const auto has_stops = [](const Allowance& allowance) { return allowance.stops > 0; };
    const Courses courses =
        std::ranges::any_of(budget_.allowances, has_stops) ? search().courses : Courses{};
    Tours tours;
    for (const Course& course : courses) {
      // The first stop that is saved is the one at which the boat next asks.
      const std::span<const Point> stops =
          course.stops().subspan(course.boat().asking ? last_committed(course) : 0);
      tours[course.boat().name].assign(stops.begin(), stops.end());
    }
    Plan plan = answer_each(request_, [&](std::size_t boat) {
      return courses.empty() ? Retire{} : task_for(courses[boat]);
    });
    return {std::move(plan.assignments), std::move(tours)};
  }

 private:
  /// Takes up what is left of the last plan, as a first guess.
  void recall(const Tours& tours) {
    const WaterMap& water = request_.water;
    std::vector<int> planned;
    // A boat that leaves after its last stop is no loss.
    auto missing =
        std::ranges::count_if(tours, [](const auto& tour) { return tour.second.size() > 1; });
    for (const BoatView& boat : request_.boats) {
      const auto found = tours.find(boat.name);
      Path& stops = guesses_.emplace_back(found == tours.end() ? Path{} : found->second);
      missing -= stops.size() > 1 ? 1 : 0;
      const bool arrived = boat.asking && std::holds_alternative<FollowRoute>(boat.task);
      if (arrived && !stops.empty()) stops.erase(stops.begin());
      const int part = water.part_of(boat.position);
      for (Point& stop : stops) stop = water.nearest_navigable(stop, part);
      planned.push_back(found == tours.end() ? -1 : static_cast<int>(stops.size()));
    }
    fleet_changed_ = missing > 0 || std::ranges::count(planned, -1) > 0;
    budget_ = share_out(request_, planned, patch_.area_m2);
  }

  [[nodiscard]] Course course_from(std::size_t index, Path stops) const {
    const BoatView& boat = request_.boats[index];
    const Allowance& allowance = budget_.allowances[index];
    const WaterMap& water = request_.water;
    const auto* route = std::get_if<FollowRoute>(&boat.task);
    const bool has_goal = settings_.intentional && !boat.asking && allowance.stops > 0 &&
                          route != nullptr && !route->waypoints.empty();
    const bool at_launch = is_newcomer(boat) && allowance.stops >= kStopsToSpareOne;
    if (has_goal || at_launch) {
      stops.resize(std::max<std::size_t>(stops.size(), 1));
      stops.front() =
          water.nearest_navigable(has_goal ? route->waypoints.back().position : boat.position,
                                  water.part_of(boat.position));
    }
    Course course(water, boat, allowance, stops);
    if (has_goal || at_launch) course.pin_first();
    while (course.stops().size() > allowance.stops) course.drop_closest();
    return course;
  }

  [[nodiscard]] int scaled(double work) const {
    return static_cast<int>(std::ceil(settings_.effort * work));
  }

  Candidate search() {
    const ExpectedError error(request_, patch_.targets, budget_.period_s);
    const auto refined = [&](Courses courses, double evaluations) {
      return refine(std::move(courses), error, short_leg_m(),
                    std::min(scaled(evaluations), kMostEvaluations));
    };
    const auto sketched = [&](bool afresh) {
      Courses courses;
      for (std::size_t boat = 0; boat < guesses_.size(); ++boat) {
        courses.push_back(course_from(boat, afresh ? Path{} : guesses_[boat]));
      }
      sketch(request_.water, error, courses, rng_);
      return courses;
    };
    Candidate best = refined(sketched(false), kWarmEvaluations);
    if (!fleet_changed_) return best;
    const int rivals = scaled(request_.samples.empty() ? kSketchesAtLaunch : kSketchesAtChange);
    for (int start = 0; start < rivals; ++start) {
      Candidate rival = refined(sketched(true), kSketchEvaluations);
      if (rival.cost < best.cost) best = std::move(rival);
    }
    return refined(std::move(best.courses), kFinalEvaluations);
  }

  /// Half a typical leg, even when there is far more range than the stops can use.
  [[nodiscard]] double short_leg_m() const {
    return std::min(budget_.leg_m, std::sqrt(patch_.area_m2) / 4) / 2;
  }

  /// A boat is given its first leg, and the next too while they are not worth a decision each.
  [[nodiscard]] std::size_t last_committed(const Course& course) const {
    // Boats that launch together join one by one, so the first plan may not know of them all.
    if (is_newcomer(course.boat())) return 0;
    std::size_t leg = 0;
    for (double sailed_m = 0; leg + 1 < course.stops().size(); ++leg) {
      sailed_m += course.leg_m(leg);
      if (sailed_m >= short_leg_m() / 2) break;
    }
    return leg;
  }

  [[nodiscard]] Task task_for(const Course& course) const {
    if (course.stops().empty()) return Retire{};
    FollowRoute route;
    for (std::size_t leg = 0; leg <= last_committed(course); ++leg) {
      const bool may_stray = std::isfinite(budget_.spacing_m) && leg == last_committed(course);
      const FollowRoute part = even_stops_along(
          may_stray ? touching_shore(request_.water, course, leg) : course.leg_path(leg),
          budget_.spacing_m);
      route.waypoints.insert(route.waypoints.end(), part.waypoints.begin(), part.waypoints.end());
    }
    return route;
  }

  const PlanRequest& request_;
  const Settings& settings_;
  const Patch& patch_;
  Rng& rng_;
  std::vector<Path> guesses_;
  Budget budget_;
  bool fleet_changed_ = false;
};

}  // namespace

std::size_t draw_target_count(Rng& rng) {
  constexpr std::size_t kFewestTargets = 180;
  return kFewestTargets + rng.below(kFewestTargets / 4);
}

Outcome decide(const PlanRequest& request, const Settings& settings, const Patch& patch,
               const Tours& tours, Rng& rng) {
  return Decision(request, settings, patch, tours, rng).outcome();
}

}  // namespace flotilla::horizon
