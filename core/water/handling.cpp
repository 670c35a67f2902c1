#include "core/water/handling.hpp"

#include <algorithm>
#include <limits>

namespace flotilla {
namespace {

constexpr double kDegreeRad = std::numbers::pi / 180;
/// A turn begins and ends at these angles off the bow. The first leaves room to crab in a current.
constexpr double kSharpTurnRad = 60 * kDegreeRad;
constexpr double kAlignedRad = 25 * kDegreeRad;
constexpr double kSteerageWayMps = 0.75;
/// With less than this to spare, a turn is not tried.
constexpr double kLeastClearanceM = 0.25;
/// Going astern ends only once a turn ahead is this much clearer than it need be.
constexpr double kHysteresisM = 0.5;

/// The least clearance on the way, if the hull changes to `speed_mps` and turns at that speed.
double swept_clearance_m(const Workspace& water, const Handling& handling, const Motion& motion,
                         double turn_rad, double speed_mps) {
  constexpr int kSteps = 6;
  const double before_mps = motion.speed_mps;
  // It runs straight until it has slowed, or if it must change direction until it has stopped.
  const double kept_mps =
      before_mps * speed_mps > 0 ? std::min(std::abs(before_mps), std::abs(speed_mps)) : 0;
  const double run_m = std::copysign(
      handling.stopping_m(before_mps) - kept_mps * kept_mps / (2 * handling.braking_mps2),
      before_mps);
  const double step_m =
      std::copysign(handling.turning_radius_m() * std::abs(turn_rad) / kSteps, speed_mps);
  Point place = motion.position + unit_vector(motion.heading_rad) * run_m;
  double least_m = std::numeric_limits<double>::infinity();
  for (int step = 0; step < kSteps; ++step) {
    place = place + unit_vector(motion.heading_rad + turn_rad * (step + 0.5) / kSteps) * step_m;
    least_m = std::min(least_m, water.clearance_m(place));
  }
  return least_m;
}

/// A turn ahead would go round such a mark for ever.
bool is_inside_turn(const Handling& handling, const Motion& motion, Point mark, double turn_rad) {
  const double radius_m = handling.turning_radius_m();
  const Point abeam =
      unit_vector(motion.heading_rad + std::copysign(std::numbers::pi / 2, turn_rad));
  return distance_m(mark, motion.position + abeam * radius_m) < radius_m;
}

}  // namespace

double Handling::turning_mps() const { return std::min(cruise_mps, kSteerageWayMps); }

double Handling::turning_radius_m() const {
  return std::max(least_radius_m, turning_mps() / turn_rate_rad_s);
}

double Handling::stopping_m(double speed_mps) const {
  return std::abs(speed_mps) * response_s + speed_mps * speed_mps / (2 * braking_mps2);
}

double turn_towards_rad(const Motion& motion, Point mark) {
  return std::remainder(angle_rad(mark - motion.position) - motion.heading_rad,
                        2 * std::numbers::pi);
}

Manoeuvre choose_manoeuvre(const Workspace& water, const Handling& handling, const Motion& motion,
                           Point mark, Manoeuvre current) {
  const double turn_rad = turn_towards_rad(motion, mark);
  if (std::abs(turn_rad) < (current == Manoeuvre::kSail ? kSharpTurnRad : kAlignedRad))
    return Manoeuvre::kSail;
  const double wanted_m =
      water.margin_m() / 2 + (current == Manoeuvre::kTurnAstern ? kHysteresisM : 0);
  const double reach_m = handling.stopping_m(motion.speed_mps) + 2 * handling.turning_radius_m();
  const bool would_circle = is_inside_turn(handling, motion, mark, turn_rad);
  if (!would_circle && water.clearance_m(motion.position) >= reach_m + wanted_m)
    return Manoeuvre::kTurnAhead;

  const double speed_mps = handling.turning_mps();
  const double ahead_m = swept_clearance_m(water, handling, motion, turn_rad, speed_mps);
  if (!would_circle && ahead_m >= wanted_m) return Manoeuvre::kTurnAhead;
  // Past a quarter turn the stern would come round to where the bow was.
  constexpr double kQuarterRad = std::numbers::pi / 2;
  const double astern_m = swept_clearance_m(
      water, handling, motion, std::clamp(turn_rad, -kQuarterRad, kQuarterRad), -speed_mps);
  if (would_circle && astern_m >= wanted_m) return Manoeuvre::kTurnAstern;
  if (std::max(ahead_m, astern_m) < kLeastClearanceM) return Manoeuvre::kNoRoom;
  return ahead_m >= astern_m ? Manoeuvre::kTurnAhead : Manoeuvre::kTurnAstern;
}

}  // namespace flotilla
