#include "actors/boat/navigation/position_watch.hpp"

#include <algorithm>

namespace flotilla {

Result<Point> PositionWatch::check_fix(const VehicleState& state) {
  if (!state.position) return failed("no GPS fix");
  const Point fix = *state.position;
  constexpr double kOdometerSlack = 1.25;  // A current carries the hull further than it counts.
  constexpr double kLeastJumpM = 3;        // Below this a jump is a receiver's ordinary noise.
  const double allowed_m = kOdometerSlack * (state.travelled_m - travelled_m_) +
                           std::max(kLeastJumpM, workspace_.margin_m());
  if (trusted_ && state.unavailable.empty() && distance_m(fix, *trusted_) > allowed_m) {
    return failed("the GPS position jumped");
  }
  if (!workspace_.contains(fix)) return failed("the GPS position is on land");
  trusted_ = fix;
  travelled_m_ = state.travelled_m;
  return fix;
}

}  // namespace flotilla
