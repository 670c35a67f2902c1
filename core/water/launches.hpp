#pragma once

#include <cstddef>
#include <span>

#include "core/water/workspace.hpp"

namespace flotilla {

/// The navigable place that lies `share` of the way round the outer shore of `part`, by length.
/// Whole turns are ignored.
Point along_shore(const Workspace& water, int part, double share);

/// Where boat number `slot`, from 0, of a fleet of `boats` starts if the mission does not say.
///
/// The fleet is divided among the parts of the water by area, and spaced evenly along each one's
/// shore, starting `offset` of the way round. Each boat past the fleet's size halves a gap.
Point default_launch(const Workspace& water, std::size_t slot, std::size_t boats, double offset);

/// The same, but along the stretches of shore that are within `reach_m` of `base`, from the
/// nearest.
Point default_launch_near(const Workspace& water, std::size_t slot, std::size_t boats, Point base,
                          double reach_m);

/// Each boat's distance budget if the mission gives none: twice the square root of the area, or
/// the length of a long, thin water.
double default_range_m(const Workspace& water);

/// Shares of the water's area that no boat can get to.
struct UnreachedWater {
  double cut_off_share = 0;       ///< No navigable water joins it to a launch.
  double out_of_range_share = 0;  ///< Joined to a launch, but too far from it.

  [[nodiscard]] double share() const { return cut_off_share + out_of_range_share; }
};

UnreachedWater unreached_water(const Workspace& water, std::span<const Reach> boats);

}  // namespace flotilla
