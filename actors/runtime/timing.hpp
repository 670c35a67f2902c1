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
  /// Of a lease. It covers two clocks that drift 5% apart each.
  static constexpr double kDriftMargin = 1.0 / 8;

  /// A slow radio stretches the heartbeats to `radio_period_s` of mission time, and the lease too.
  Timing(const pb::LinkSettings& link, double time_scale, double radio_period_s = 0) {
    constexpr double kLeastHeartbeatsInLease = 5;
    const auto scaled = [&](double period_s, double floor_s) {
      return std::max(period_s / std::max(time_scale, 1.0), std::min(period_s, floor_s));
    };
    lease_s = scaled(link.lease_s(), 2);
    step_s = link.heartbeat_s() * lease_s / link.lease_s();
    heartbeat_s = std::max(step_s, radio_period_s / time_scale);
    lease_s = std::max(lease_s, kLeastHeartbeatsInLease * radio_period_s / time_scale);
    home_after_s = scaled(link.home_after_s(), 30);
    sensor_timeout_s = scaled(link.sensor_timeout_s(), 10);
  }

  /// How long a vehicle carries on when its boat's program has hung.
  [[nodiscard]] double watchdog_s() const { return 2 * step_s; }
  /// After a lease has ended, the boat has surely stopped within this.
  [[nodiscard]] double margin_s() const { return lease_s * kDriftMargin + watchdog_s(); }

  double step_s;  ///< A boat that is afloat steers at least this often.
  double heartbeat_s;
  double lease_s;
  double home_after_s;
  double sensor_timeout_s;
};

}  // namespace flotilla
