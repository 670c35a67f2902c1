#pragma once

#include <optional>
#include <vector>

#include "core/planner.hpp"
#include "core/water/land/land.hpp"

namespace flotilla {

/// Where the boat may go, and what its ways cost.
Ground ground_of(const PlanRequest& request, const BoatView& boat);

/// The same request, with the boat's own passable area as its water.
PlanRequest on_own_area(const PlanRequest& request, const BoatView& boat);

/// Where a vehicle on `area` stands to measure `place`, if it can.
std::optional<Point> stop_for(const PlanRequest& request, const WaterMap& area, Point place);

/// The stops of a task, in order.
Path stops_of(const Task& task);

}  // namespace flotilla
