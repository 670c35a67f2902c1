#pragma once

#include <string>
#include <variant>
#include <vector>

#include "core/point.hpp"

namespace flotilla {

struct Waypoint {
  Point position;
  bool stop = true;  ///< Dwell and measure here; otherwise only pass by.
};

struct FollowRoute {
  std::vector<Waypoint> waypoints;
};

/// Stay put. With a duration the boat then asks again; without one it waits for a new order.
struct Hold {
  double duration_s = 0;
};

/// The boat's part is over: it goes home by water, or stops where it is if it need not return.
struct Retire {};

/// Follow the contour on which a parameter equals `level`, steered on board.
struct TrackLevel {
  int parameter = 0;
  double level = 0;
  std::string controller = {};  ///< The onboard controller's own settings, serialised.
};

using Task = std::variant<Hold, FollowRoute, Retire, TrackLevel>;

}  // namespace flotilla
