#include "actors/boat/navigation/navigator.hpp"

#include <algorithm>
#include <utility>

namespace flotilla {
namespace {

constexpr double kStallAfterS = 60;
constexpr double kProgressM = 1;

double distance_to_leg_m(Point position, Point from, Point to) {
  const Point leg = to - from;
  const double share = from == to ? 0 : dot(position - from, leg) / dot(leg, leg);
  return distance_m(position, between(from, to, std::clamp(share, 0.0, 1.0)));
}

}  // namespace

void Navigator::set_workspace(const Workspace& workspace) {
  if (std::exchange(workspace_, &workspace) == &workspace) return;
  is_plotted_ = false;
  nearest_m_.reset();  // Its next corner may now be further off.
  avoider_.drop_detour();
}

void Navigator::begin_step(const Conditions& conditions) {
  conditions_ = conditions;
  has_steered_ = is_held_up_ = false;
}

SteerProgress Navigator::steer(Point position, Point destination, double mission_s) {
  has_steered_ = true;
  if (conditions_.ashore) {
    is_held_up_ = !lookout_.claim_dock();
    if (is_held_up_) return SteerProgress::kUnderWay;
    vehicle_.launch();
    conditions_.ashore = false;
  }
  const double radius_m = vehicle_.arrival_radius_m();
  const double corridor_m = std::max(2 * radius_m, workspace_->margin_m() / 2);
  if (destination != destination_ || !is_plotted_) {
    // Plotting from the last corner, not from a noisy fix beside it, keeps planned legs as planned.
    const bool at_corner = leg_start_ && distance_m(position, *leg_start_) <= corridor_m;
    if (!plot(at_corner ? *leg_start_ : position, destination)) return SteerProgress::kNoWay;
  } else if (!corners_.empty() &&
             distance_to_leg_m(position, *leg_start_, corners_.front()) > corridor_m) {
    if (!plot(position, destination)) return SteerProgress::kNoWay;
  }

  while (!corners_.empty() && distance_m(position, corners_.front()) <= radius_m) {
    leg_start_ = corners_.front();
    corners_.pop_front();
    nearest_m_.reset();
  }
  if (!corners_.empty()) return follow_leg(position, mission_s);
  // Keeping station is a move like any other, and may not be made towards a boat that is near.
  if (goal_ && (distance_m(position, *goal_) > 2 * radius_m ||
                !is_free(position, *goal_, lookout_.neighbours(), lookout_.rule().keep_m)))
    stop_vehicle();
  run_left_m_ = 0;
  stalled_ = false;
  avoider_.reset();
  return SteerProgress::kArrived;
}

SteerProgress Navigator::follow_leg(Point position, double mission_s) {
  using Kind = Avoidance::Kind;
  const std::span<const Neighbour> neighbours = lookout_.neighbours();
  Avoidance avoidance{Kind::kCarryOn};
  if (neighbours.empty()) {
    avoider_.reset();
  } else {
    avoidance = avoider_.decide({*workspace_, position, corners_, neighbours, mission_s,
                                 lookout_.still_s(), lookout_.rule(), conditions_.range_left_m});
  }
  if (avoidance.kind == Kind::kCarryOn) {
    head_for(position, corners_.front(), avoidance.run_m);
    if (std::exchange(diversion_, std::nullopt)) nearest_m_.reset();
    watch_progress(distance_m(position, corners_.front()), mission_s);
    return SteerProgress::kUnderWay;
  }
  if (avoidance.kind == Kind::kDivert) {
    head_for(position, avoidance.goal, HUGE_VAL);
    if (std::exchange(diversion_, avoidance.goal) != avoidance.goal) nearest_m_.reset();
    watch_progress(distance_m(position, avoidance.goal), mission_s);
    return SteerProgress::kUnderWay;
  }
  nearest_m_.reset();
  stalled_ = stalled_ || avoider_.is_trapped();
  stop_vehicle();
  is_held_up_ = avoidance.kind == Kind::kWait;
  if (is_held_up_) return SteerProgress::kUnderWay;
  corners_.clear();
  stalled_ = false;
  return SteerProgress::kArrived;
}

void Navigator::head_for(Point position, Point goal, double run_m) {
  constexpr double kShortestReachS = 4;
  constexpr double kShareOfGap = 1.0 / 3;
  const double leg_m = distance_m(position, goal);
  const SeparationRule& rule = lookout_.rule();
  if (rule.keep_m > 0 && leg_m > 0) {
    const std::span<const Neighbour> neighbours = lookout_.neighbours();
    const double gap_m =
        (neighbours.empty() ? rule.hearing_m : distance_m(position, neighbours[0].position)) -
        rule.keep_m;
    // A long reach would keep others off water that it is not going to use.
    const double reach_m = std::max(kShortestReachS * conditions_.speed_mps, kShareOfGap * gap_m);
    run_m =
        std::min({run_m, reach_m,
                  free_run_m(position, (goal - position) * (1 / leg_m), neighbours, rule.keep_m)});
  }
  // A goal beyond the watchdog's run is left as it is, so that an autopilot holds its speed.
  if (run_m < std::min(leg_m, conditions_.speed_mps * conditions_.watchdog_s))
    goal = between(position, goal, run_m / leg_m);
  vehicle_.go_to(goal);
  goal_ = goal;
  run_left_m_ = distance_m(position, goal);
}

void Navigator::stop_vehicle() {
  vehicle_.halt();
  goal_.reset();
  run_left_m_ = 0;
}

void Navigator::halt() {
  stop_vehicle();
  destination_.reset();
  nearest_m_.reset();
  avoider_.reset();
  is_held_up_ = false;
}

void Navigator::haul_out() {
  halt();
  stalled_ = false;
  if (std::exchange(conditions_.ashore, true)) return;
  vehicle_.haul_out();
  conditions_.ashore = vehicle_.state().ashore;
}

void Navigator::end_step(Point position, double mission_s) {
  if (destination_ && !has_steered_) steer(position, *destination_, mission_s);
  if (conditions_.ashore) return lookout_.announce({});
  lookout_.announce(
      goal_ ? std::min(distance_m(position, *goal_), conditions_.speed_mps * conditions_.watchdog_s)
            : 0);
}

bool Navigator::plot(Point from, Point destination) {
  const std::optional<Path> path = workspace_->route(from, destination);
  if (!path) {
    halt();
    return false;
  }
  // Being pushed off a leg is no progress, so only a new destination restarts the stall watch.
  if (destination != destination_) {
    nearest_m_.reset();
    avoider_.drop_detour();
  }
  destination_ = destination;
  is_plotted_ = true;
  leg_start_ = from;
  corners_.assign(path->begin(), path->end());
  corners_.pop_front();
  return true;
}

void Navigator::watch_progress(double leg_left_m, double mission_s) {
  const bool nearer = nearest_m_ && leg_left_m < *nearest_m_ - kProgressM;
  if (nearer || !nearest_m_) {
    nearest_m_ = leg_left_m;
    nearest_at_s_ = mission_s;
  }
  stalled_ = !nearer && (stalled_ || mission_s - nearest_at_s_ > kStallAfterS);
}

}  // namespace flotilla
