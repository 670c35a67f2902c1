#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/point.hpp"

namespace flotilla {

/// One point of a vehicle's track.
struct TrackFix {
  Point position;
  double time_s = 0;  ///< Mission time.
  double travelled_m = 0;
  double range_left_m = 0;
  bool ashore = false;
};

struct VehicleState {
  std::optional<Point> position;  ///< None without a trustworthy fix.
  double heading_rad = 0;
  double travelled_m = 0;   ///< Since this vehicle object was made.
  double range_left_m = 0;  ///< What the battery is still good for.
  /// Why it cannot take goals now, such as a pilot's override; empty if it can.
  std::string unavailable = {};
  /// Where a simulated hull really is. It goes into the recorded track, and steers nothing.
  std::optional<Point> true_position = {};
  /// With GPS denied, where the team's ranging system puts it. Only differences mean anything.
  std::optional<Point> ranged_position = {};
  bool ashore = false;              ///< Hauled out at its dock.
  std::optional<Point> drift = {};  ///< Of wind and current here, in m/s, if it can tell.
};

/// A hull with its autopilot. No call blocks.
class Vehicle {
 public:
  virtual ~Vehicle() = default;

  /// Also lets a driver do its pending work, so it is called at least every `poll_period_s`.
  virtual VehicleState state() = 0;
  /// Heads straight for `goal` and keeps station there. Repeating the goal changes nothing.
  /// The vehicle stops by itself soon after its boat stops calling `state`.
  virtual void go_to(Point goal) = 0;
  /// Stops and keeps station.
  virtual void halt() = 0;

  [[nodiscard]] virtual double poll_period_s() const = 0;
  /// How near to a goal counts as there.
  [[nodiscard]] virtual double arrival_radius_m() const = 0;

  // A simulated hull also stands in for its crew. A real one counts as afloat throughout.

  virtual void launch() {}
  virtual void haul_out() {}
  virtual void recharge() {}
  /// Of a vehicle that gives `true_position`: its thinned track since then. With `to_now` that
  /// includes the latest stretch, which is otherwise held back until it has ended.
  virtual std::vector<TrackFix> true_track(double /*after_s*/, bool /*to_now*/) { return {}; }
};

}  // namespace flotilla
