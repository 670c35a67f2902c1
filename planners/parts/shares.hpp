#pragma once

#include <span>
#include <vector>

#include "core/planner.hpp"

namespace flotilla {

/// Divides `places` among boats in the same part of the water: one compact share for each boat,
/// near it, and of a size in proportion to its range.
std::vector<std::vector<Point>> shares_by_range(const WaterMap& water, std::vector<Point> places,
                                                std::span<const BoatView> boats);

}  // namespace flotilla
