#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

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

/// What a board with 16 KB of storage holds, with a little to spare.
inline constexpr std::size_t kSmallBoardItems = 650;
/// Home, two items for the speed, and a waypoint.
inline constexpr std::size_t kLeastBoardItems = 4;

/// Parts of at most `max_items` mission items each, to be loaded in turn. Each begins at the place
/// where the one before ended, and has that for its home.
std::vector<AutopilotRoute> split_route(const AutopilotRoute& route, std::size_t max_items);

/// The text of a QGroundControl .plan file for an ArduPilot boat.
std::string qgc_plan_text(const AutopilotRoute& route);

/// The text of a "QGC WPL 110" .waypoints file, as Mission Planner and MAVProxy read it.
std::string qgc_wpl_text(const AutopilotRoute& route);

}  // namespace flotilla
