#pragma once

#include <algorithm>

#include "messages/mission.pb.h"

namespace flotilla {

/// Mission time as a function of a monotonic clock.
struct MissionClock {
  double anchor_s = 0;          ///< A reading of the monotonic clock,
  double anchor_mission_s = 0;  ///< and the mission time at that moment.
  double scale = 1;

  [[nodiscard]] double at(double now_s) const {
    return anchor_mission_s + (now_s - anchor_s) * scale;
  }
  [[nodiscard]] double when(double mission_s) const {
    return anchor_s + (mission_s - anchor_mission_s) / scale;
  }
};

/// The link's periods on the monotonic clock. They shrink in a fast world only to a floor, since
/// networks and schedulers get no faster.
struct Timing {
  Timing(const pb::LinkSettings& link, double time_scale) {
    const auto scaled = [&](double period_s, double floor_s) {
      return std::max(period_s / std::max(time_scale, 1.0), std::min(period_s, floor_s));
    };
    lease_s = scaled(link.lease_s(), 2);
    heartbeat_s = link.heartbeat_s() * lease_s / link.lease_s();
    home_after_s = scaled(link.home_after_s(), 30);
    sensor_timeout_s = scaled(link.sensor_timeout_s(), 10);
  }

  /// How long a vehicle carries on when its boat's program has hung.
  [[nodiscard]] double watchdog_s() const { return 2 * heartbeat_s; }
  /// Covers two clocks drifting 5% apart each, and the watchdog.
  [[nodiscard]] double margin_s() const { return lease_s / 8 + watchdog_s(); }

  double heartbeat_s;
  double lease_s;
  double home_after_s;
  double sensor_timeout_s;
};

}  // namespace flotilla
