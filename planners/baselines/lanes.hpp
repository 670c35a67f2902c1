#pragma once

#include <cstddef>
#include <span>

#include "core/planner.hpp"

namespace flotilla {

/// One boat's share of a survey in parallel lanes.
struct LaneSurvey {
  std::span<const Point> places;  ///< The water to cover, as places `place_spacing_m` apart.
  double place_spacing_m = 0;
  double stop_spacing_m = 0;
  std::size_t most_stops = 0;
  bool stops_between_lanes = true;  ///< Also on the ways out, across and home.
  bool transects = false;           ///< Lanes run right up to the shore.
};

/// The stops of a boustrophedon that the boat can afford. Of several directions and numbers of
/// lanes, it has those that leave the share's water nearest to a stop.
Path lane_stops(const PlanRequest& request, const BoatView& boat, const LaneSurvey& survey);

}  // namespace flotilla
