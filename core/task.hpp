#pragma once

#include <cstdint>
#include <functional>
#include <map>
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
  /// Options of the onboard controller, as in core/level/settings.hpp.
  std::map<std::string, std::string, std::less<>> controller = {};
  /// The boats that keep formation, this one included, in the same order for each. Empty if alone.
  std::vector<std::string> team = {};
  std::uint64_t team_id = 0;  ///< The same for each of them, and new each time that they set out.
};

/// Run the onboard behaviour of that name, as registered in planners/behaviours/registry.hpp.
struct CustomTask {
  std::string behaviour;
  std::map<std::string, std::string, std::less<>> options = {};
  std::vector<std::string> team = {};  ///< As in TrackLevel.
  std::uint64_t team_id = 0;
};

using Task = std::variant<Hold, FollowRoute, Retire, TrackLevel, CustomTask>;

}  // namespace flotilla
