#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "core/point.hpp"

namespace flotilla::level_track {

struct Team {
  Point rendezvous;       ///< Where it gathers, or where it last started tracking.
  bool reversed = false;  ///< It follows the contour the other way from how it began.
  bool tracking = false;  ///< Otherwise it is gathering.
  int steps = 0;          ///< The most that each boat may make from that start; 0 for no limit.
  /// By name, the stops that each boat had made at that start.
  std::map<std::string, std::size_t> boats = {};
};

struct Memory {
  std::vector<Team> teams;
  Path failed_starts;  ///< Places from which a team found no contour to follow.
  std::string search;  ///< The memory of the planner that looks for contours.
};

std::string save(const Memory& memory);
/// Throws `UnreadableMemory` rather than lose anything.
Memory load(const std::string& saved);

}  // namespace flotilla::level_track
