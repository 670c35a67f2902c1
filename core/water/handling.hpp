#pragma once

#include <numbers>

#include "core/water/workspace.hpp"

namespace flotilla {

/// How a hull turns and stops under its autopilot. The defaults are ArduPilot Rover's.
struct Handling {
  double cruise_mps = 0;
  double least_radius_m = 0.9;  ///< With the rudder hard over.
  double turn_rate_rad_s = 120 * std::numbers::pi / 180;
  double braking_mps2 = 1;
  double response_s = 0.5;  ///< From a fix to the hull's answering the order that it led to.

  /// Sharp turns are made at this speed: slow, but with steerage way in a moderate current.
  [[nodiscard]] double turning_mps() const;
  [[nodiscard]] double turning_radius_m() const;
  [[nodiscard]] double stopping_m(double speed_mps) const;
};

struct Motion {
  Point position;
  double heading_rad = 0;
  double speed_mps = 0;  ///< Negative astern.
};

enum class Manoeuvre {
  kSail,        ///< The mark is near enough ahead to make for it at cruising speed.
  kTurnAhead,   ///< Swing the bow towards it, at the turning speed.
  kTurnAstern,  ///< The same going astern, as the shore or the mark is too near.
  kNoRoom,      ///< Either turn would touch land.
};

/// The shorter turn that brings the bow to `mark`; positive is anticlockwise.
double turn_towards_rad(const Motion& motion, Point mark);

/// A hull needs way on to turn, so given a mark astern it first runs ahead, and ashore if the shore
/// is there. This picks a turn that stays on the water. `current` is what it is doing now.
Manoeuvre choose_manoeuvre(const Workspace& water, const Handling& handling, const Motion& motion,
                           Point mark, Manoeuvre current);

}  // namespace flotilla
