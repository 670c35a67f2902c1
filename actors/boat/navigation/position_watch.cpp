#include "actors/boat/navigation/position_watch.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace flotilla {
namespace {

constexpr double kOdometerSlack = 1.25;  // A current carries the hull further than it counts.
constexpr double kLeastJumpM = 3;        // Below this a jump is a receiver's ordinary noise.
/// A step that turns more than this may have gone any way, so it shows no jump.
constexpr double kMaxStraightTurnRad = 0.2;

}  // namespace

Result<Point> PositionWatch::check_fix(const VehicleState& state) {
  if (!state.position) return failed("no GPS fix");
  const Point fix = *state.position;
  const double run_m = state.travelled_m - travelled_m_;
  const double allowed_m = kOdometerSlack * run_m + std::max(kLeastJumpM, workspace_.margin_m());
  const bool has_jumped =
      trusted_ && state.unavailable.empty() && distance_m(fix, *trusted_) > allowed_m;
  if (has_jumped && distance_m(fix + passed_jump_, *trusted_) > allowed_m)
    return failed("the GPS position jumped");
  if (!workspace_.contains(fix)) return failed("the GPS position is on land");

  const double turn_rad = std::remainder(state.heading_rad - heading_rad_, 2 * std::numbers::pi);
  const Point unexplained = fix - trusted_.value_or(fix) - unit_vector(state.heading_rad) * run_m;
  if (has_jumped || !state.unavailable.empty()) {
    passed_jump_ = {};
  } else if (trusted_ && std::abs(turn_rad) < kMaxStraightTurnRad &&
             length_m(unexplained) > kLeastJumpM) {
    passed_jump_ = unexplained;
  }
  trusted_ = fix;
  travelled_m_ = state.travelled_m;
  heading_rad_ = state.heading_rad;
  return fix;
}

}  // namespace flotilla
