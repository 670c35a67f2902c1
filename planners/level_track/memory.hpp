#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "core/point.hpp"

namespace flotilla::level_track {

struct Team {
  Point meeting;         ///< Where it gathers, or where it last set out from.
  bool turned = false;   ///< It sails the other way round from how it began.
  bool set_out = false;  ///< Otherwise it is gathering.
  int steps = 0;         ///< The most that each boat was allowed as it set out; 0 for no limit.
  /// By name, the stops that each boat had made as it set out.
  std::map<std::string, std::size_t> boats = {};
};

struct Memory {
  std::vector<Team> teams;
  Path shunned;        ///< Places from which a team found no contour to follow.
  std::string search;  ///< The memory of the planner that looks for contours.
};

std::string save(const Memory& memory);
/// Text that `save` did not write gives an empty memory.
Memory load(const std::string& text);

}  // namespace flotilla::level_track
