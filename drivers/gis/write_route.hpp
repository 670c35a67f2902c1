#pragma once

#include <span>
#include <string>

#include "core/point.hpp"

namespace flotilla {

struct AutopilotWaypoint {
  LonLat position;
  double hold_s = 0;  ///< How long the boat stays there, as for a sample.
};

/// A route for a boat to follow by itself. No return-to-launch is added, since an autopilot would
/// make it in a straight line, over any land: end the waypoints with a route home.
struct AutopilotRoute {
  LonLat home;
  std::span<const AutopilotWaypoint> waypoints;
  double speed_mps = 1.5;
};

/// The text of a QGroundControl .plan file for an ArduPilot boat.
std::string qgc_plan_text(const AutopilotRoute& route);

/// The text of a "QGC WPL 110" .waypoints file, as Mission Planner and MAVProxy read it.
std::string qgc_wpl_text(const AutopilotRoute& route);

}  // namespace flotilla
