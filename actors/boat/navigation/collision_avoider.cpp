#include "actors/boat/navigation/collision_avoider.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace flotilla {
namespace {

using Kind = Avoidance::Kind;

// Distances, in units of SeparationRule::keep_m.
constexpr double kLookAhead = 5;
constexpr double kShortestRun = 0.1;
constexpr double kFollowingGap = 1.2;
constexpr double kPressing = 1.35;
constexpr double kBackOff = 0.7;

constexpr double kLetPassS = 8;   ///< A boat that is moving is usually clear by then.
constexpr double kLandingS = 12;  ///< For each boat that is ahead in the queue for a dock.
constexpr double kSearchPeriodS = 6;
constexpr double kDeadlockS = 14;  ///< Longer than a boat's usual stop.
constexpr double kContestS = 30;
constexpr double kRoleSwapS = 60;
constexpr double kNotLandingS = 40;  ///< A boat that is still for this long is not at the head.
constexpr double kStayingAtStopS = 25;
constexpr double kStayingAtDockS = 300;
constexpr double kTrappedS = 900;

Point course_to(Point from, Point to) { return (to - from) * (1 / distance_m(from, to)); }

template <class Corners>
double length_from_m(Point from, const Corners& corners) {
  double total_m = 0;
  for (const Point to : corners) total_m += distance_m(std::exchange(from, to), to);
  return total_m;
}

const Neighbour* first_blocker(Point from, const Path& way, std::span<const Neighbour> neighbours,
                               double keep_m) {
  for (const Point to : way) {
    for (const Neighbour& other : neighbours) {
      if (!is_free(from, to, {&other, 1}, keep_m)) return &other;
    }
    from = to;
  }
  return nullptr;
}

}  // namespace

void CollisionAvoider::reset() {
  detour_.clear();
  held_since_s_.reset();
  role_swap_s_.reset();
  has_no_detour_ = swaps_role_ = is_trapped_ = false;
}

Avoidance CollisionAvoider::decide(const Encounter& encounter) {
  rule_ = encounter.rule;
  const Path way = way_ahead(encounter);
  const Neighbour* blocker =
      first_blocker(encounter.position, way, encounter.neighbours, rule_.keep_m);
  const double shortest_m = kShortestRun * rule_.keep_m;
  const double turn_m = run_in_turn_m(encounter);
  if (turn_m < shortest_m) return when_held_up(encounter, nullptr, way.back());
  if (blocker == nullptr) {
    reset();
    return {Kind::kCarryOn, turn_m};
  }
  if (const auto avoidance = follow_detour(encounter)) return *avoidance;
  if (is_near_enough(encounter)) {
    const double run_m = run_ahead_m(encounter);
    return run_m < shortest_m ? Avoidance{Kind::kNearEnough} : Avoidance{Kind::kCarryOn, run_m};
  }
  if (const double run_m = std::min(turn_m, run_to_queue_m(encounter)); run_m >= shortest_m)
    return {Kind::kCarryOn, run_m};
  return when_held_up(encounter, blocker, way.back());
}

Path CollisionAvoider::way_ahead(const Encounter& encounter) const {
  const auto is_taken = [&](Point place) {
    return std::ranges::any_of(encounter.neighbours, [&](const Neighbour& other) {
      return distance_m(place, other.position) <= kPressing * rule_.keep_m + other.uncertainty_m;
    });
  };
  Path way;
  Point from = encounter.position;
  double to_go_m = kLookAhead * rule_.keep_m;
  for (const Point corner : encounter.corners) {
    const double leg_m = distance_m(from, corner);
    while (to_go_m < leg_m) {
      const Point place = between(from, corner, to_go_m / leg_m);
      to_go_m += rule_.keep_m / 2;
      if (is_taken(place)) continue;
      way.push_back(place);
      return way;
    }
    to_go_m -= leg_m;
    way.push_back(from = corner);
  }
  return way;
}

double CollisionAvoider::run_in_turn_m(const Encounter& encounter) const {
  if (!is_homeward(encounter)) return HUGE_VAL;
  const double own_m = distance_m(encounter.position, home_);
  double run_m = HUGE_VAL;
  for (const Neighbour& other : encounter.neighbours) {
    const double other_m = distance_m(other.position, home_);
    if (other_m >= own_m || other.still_s > kNotLandingS) continue;
    run_m =
        std::min(run_m, own_m - std::min(rule_.waiting_m(), other_m + kFollowingGap * rule_.keep_m +
                                                                other.uncertainty_m));
  }
  return run_m;
}

double CollisionAvoider::run_ahead_m(const Encounter& encounter) const {
  return free_run_m(encounter.position, course_to(encounter.position, encounter.corners.front()),
                    encounter.neighbours, rule_.keep_m);
}

double CollisionAvoider::run_to_queue_m(const Encounter& encounter) const {
  const Point course = course_to(encounter.position, encounter.corners.front());
  double run_m = run_ahead_m(encounter);
  for (const Neighbour& other : encounter.neighbours) {
    const Neighbour exactly{other.position};
    run_m =
        std::min(run_m, free_run_m(encounter.position, course, {&exactly, 1}, rule_.waiting_m()));
  }
  return run_m;
}

bool CollisionAvoider::is_near_enough(const Encounter& encounter) const {
  const Point destination = encounter.corners.back();
  const double staying_s = is_homeward(encounter) ? kStayingAtDockS : kStayingAtStopS;
  return held_since_s_ && std::ranges::any_of(encounter.neighbours, [&](const Neighbour& other) {
           const double zone_m = kPressing * rule_.keep_m + other.uncertainty_m;
           return other.still_s > staying_s && distance_m(other.position, destination) <= zone_m &&
                  distance_m(encounter.position, destination) <= 2 * zone_m + rule_.waiting_m();
         });
}

double CollisionAvoider::patience_s(const Encounter& encounter, const Neighbour& blocker) const {
  const double own_m = distance_m(encounter.position, home_);
  const auto is_nearer_home = [&](const Neighbour& other) {
    return distance_m(other.position, home_) < own_m;
  };
  const auto ahead =
      is_homeward(encounter) ? std::ranges::count_if(encounter.neighbours, is_nearer_home) : 0;
  // One boat on the way home is no queue, unless the dock is near.
  if (ahead > 1 || (ahead == 1 && own_m < kLookAhead * rule_.keep_m))
    return kLandingS * static_cast<double>(ahead);
  return blocker.uncertainty_m == 0 || blocker.still_s > kLetPassS ? 0 : kLetPassS;
}

/// Always a share of what is spare, so that no run of meetings can use it all.
double CollisionAvoider::affordable_m(const Encounter& encounter, double held_s) const {
  constexpr double kFirstShare = 0.15;
  constexpr double kLastShare = 0.8;
  constexpr double kLastShareAfterS = 300;
  if (!is_homeward(encounter)) return HUGE_VAL;
  // Steering by a fix that wanders takes a little too.
  const double spare_m = encounter.range_left_m - rule_.keep_m / 2 -
                         length_from_m(encounter.position, encounter.corners);
  return spare_m * std::lerp(kFirstShare, kLastShare, std::min(held_s / kLastShareAfterS, 1.0));
}

/// The boat that is nearer home gives way, since backing off then costs it no range, except at the
/// dock, where it has no room. Two boats from one dock always agree on this. Two from different
/// docks may not, so each swaps its role at random times until they do.
bool CollisionAvoider::stands_on(const Encounter& encounter, const Neighbour& other) const {
  const Workspace& workspace = encounter.workspace;
  const double own_m = workspace.route_length_m(encounter.position, home_);
  const double other_m = workspace.route_length_m(other.position, home_);
  const bool is_at_dock = std::min(own_m, other_m) < kLookAhead * rule_.keep_m;
  return (is_at_dock ? own_m < other_m : own_m > other_m) != swaps_role_;
}

std::optional<Avoidance> CollisionAvoider::follow_detour(const Encounter& encounter) {
  const double shortest_m = kShortestRun * rule_.keep_m;
  while (!detour_.empty() && distance_m(encounter.position, detour_.front()) < shortest_m)
    detour_.pop_front();
  // A corner that need not be rounded is cut, so that an autopilot need not hit it exactly.
  while (detour_.size() > 1 &&
         is_free(encounter.position, detour_[1], encounter.neighbours, rule_.keep_m) &&
         encounter.workspace.is_clear(encounter.position, detour_[1]))
    detour_.pop_front();
  if (!detour_.empty() && free_run_m(encounter.position, course_to(encounter.position, detour_[0]),
                                     encounter.neighbours, rule_.keep_m) >= shortest_m)
    return Avoidance{.kind = Kind::kDivert, .goal = detour_.front()};
  detour_.clear();
  return {};
}

Avoidance CollisionAvoider::when_held_up(const Encounter& encounter, const Neighbour* blocker,
                                         Point target) {
  const double now_s = encounter.time_s;
  const Neighbour& nearest = encounter.neighbours.front();
  held_since_s_ = std::max(held_since_s_.value_or(now_s), now_s - encounter.still_s);
  const double held_s = now_s - *held_since_s_;
  const double patience = patience_s(encounter, blocker != nullptr ? *blocker : nearest);
  const bool is_contested = now_s < contested_until_s_;
  is_trapped_ = held_s > patience + kTrappedS;
  const double spend_m = affordable_m(encounter, held_s);

  if (blocker != nullptr && (held_s >= patience || is_contested) && now_s >= next_search_s_) {
    next_search_s_ = now_s + kSearchPeriodS + held_s / 10;
    const auto path =
        detour(encounter.workspace, encounter.position, target, encounter.neighbours, rule_.keep_m);
    has_no_detour_ = !path;
    if (path && length_from_m(encounter.position, *path) - distance_m(encounter.position, target) <=
                    spend_m)
      detour_.assign(path->begin(), path->end());
    if (const auto avoidance = follow_detour(encounter)) return *avoidance;
  }
  if (held_s < kDeadlockS && !is_contested) return {};

  if (held_s < patience + kDeadlockS) {
    role_swap_s_.reset();
  } else if (!role_swap_s_ || now_s >= *role_swap_s_) {
    swaps_role_ ^= role_swap_s_.has_value();
    role_swap_s_ = now_s + kRoleSwapS * rng_.uniform(1, 3);
  }
  for (const Neighbour& other : encounter.neighbours) {
    if (distance_m(other.position, encounter.position) >
            kPressing * rule_.keep_m + other.uncertainty_m ||
        stands_on(encounter, other))
      continue;
    const double back_m = std::min(kBackOff * rule_.keep_m, spend_m / 2);
    if (back_m < 2 * kShortestRun * rule_.keep_m) break;
    if (const auto place = retreat(encounter.workspace, encounter.position, other.position, back_m,
                                   encounter.neighbours, rule_.keep_m)) {
      contested_until_s_ = now_s + kContestS;
      detour_ = {*place};
      return {.kind = Kind::kDivert, .goal = *place};
    }
  }
  if (blocker == nullptr || !has_no_detour_ || (held_s < patience && !is_contested) ||
      !stands_on(encounter, *blocker))
    return {};
  const double run_m = run_ahead_m(encounter);
  if (run_m < kShortestRun * rule_.keep_m) return {};
  contested_until_s_ = now_s + kContestS;
  return {Kind::kCarryOn, run_m};
}

}  // namespace flotilla
