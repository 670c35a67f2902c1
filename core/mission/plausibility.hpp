#pragma once

#include <string_view>

#include "core/water/water_map.hpp"

namespace flotilla {

/// The values that a parameter can have. By default, all but those that only a fault produces.
struct PlausibleRange {
  double lowest = -1e15;
  double highest = 1e15;
};

/// Why a reading cannot be right, whatever the others say: "off-water" or "out-of-range".
/// Empty for a plausible reading, and for NaN, which is a missing one.
std::string_view implausibility(double value, PlausibleRange range, Point position,
                                const WaterMap& water);

}  // namespace flotilla
