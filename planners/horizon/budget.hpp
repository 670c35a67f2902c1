#pragma once

#include <cstddef>
#include <optional>

#include "planners/horizon/route/route.hpp"

namespace flotilla::horizon {

/// The range that the boat's route may use.
double planned_range_m(const BoatView& boat);

/// The stops that suit the boat's range and dwell time, where the mission sets no number.
double default_stops(const MissionGoal& goal, const BoatView& boat);

/// However many stops the mission permits, a boat makes no more than this in its range.
double max_stops(const MissionGoal& goal, double range_m);

/// What some boats have done and may still do in an area.
struct Totals {
  double area_m2 = 0;
  double boats = 0;
  double range_m = 0;
  double stops = 0;
  double readings = 0;  ///< Taken so far.
};

/// Above 1 where stops lie so much closer along a track than across that there is no use in placing
/// each. Below 1 where boats read under way, so that a turn is worth planning with no stop.
double stops_per_waypoint(const MissionGoal& goal, const Totals& totals);

/// The share of the stops to spend before the water is divided again. A fleet with range to spare
/// covers the water in several passes, so that the later ones know where the field is rough.
double pass_share(const Totals& totals, double stops_per_waypoint);

/// The most waypoints in a route. It bounds the cost of a decision.
std::size_t max_waypoints(double stops_per_waypoint);

/// For a boat with `stops` to make, `pass_stops` of them in this pass. The route has the same share
/// of the range as of the stops. The count of the last plan is kept while it is nearly right.
Allowance allowance_for(const MissionGoal& goal, const BoatView& boat, double stops,
                        double pass_stops, double stops_per_waypoint,
                        std::optional<std::size_t> last_count);

}  // namespace flotilla::horizon
