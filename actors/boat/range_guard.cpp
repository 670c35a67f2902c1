#include "actors/boat/range_guard.hpp"

#include <cmath>

namespace flotilla {

RangeGuard::RangeGuard(const Workspace& workspace, const pb::FleetSettings& fleet,
                       double full_range_m, Point home)
    : workspace_(workspace),
      home_(home),
      must_return_(fleet.must_return()),
      full_range_m_(full_range_m),
      reserve_m_(must_return_ ? fleet.reserve() * full_range_m : 0),
      allowance_m_((must_return_ ? 0.005 : 0.001) * full_range_m + 1) {}

void RangeGuard::update(Point position, double travelled_m, double range_left_m) {
  constexpr double kLeastSwapShare = 0.1;  // A smaller rise is a voltage recovering at rest.
  if (routed_at_m_ && range_left_m > range_left_m_ + kLeastSwapShare * full_range_m_) {
    at_reserve_ = false;
    ++battery_swaps_;
  }
  range_left_m_ = range_left_m;
  if (at_reserve_) return;

  // Retracing is one way home, so a new route is needed only once that bound stops being enough.
  const auto spare_m = [&] {
    return range_left_m - reserve_m_ -
           (must_return_ ? way_home_m_ + travelled_m - *routed_at_m_ : 0);
  };
  if (!routed_at_m_ || spare_m() <= 0) {
    const double way_m = must_return_ ? workspace_.route_length_m(position, home_) : 0;
    // With no route from here, retracing stays the bound.
    if (std::isfinite(way_m) || !routed_at_m_) {
      way_home_m_ = std::isfinite(way_m) ? way_m : distance_m(position, home_);
      routed_at_m_ = travelled_m;
    }
  }
  slack_m_ = spare_m() / 2;
  at_reserve_ = slack_m_ <= 0;
}

}  // namespace flotilla
