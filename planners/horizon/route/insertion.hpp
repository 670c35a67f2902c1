#pragma once

#include "core/rng.hpp"
#include "planners/horizon/route/neighbourhood.hpp"
#include "planners/horizon/route/route.hpp"

namespace flotilla::horizon {

// These give the descent its starting point. In place of the model's variance they use the squared
// distance to the nearest reading, which ranks places much alike at a hundredth of the cost.

/// Greedy insertion, until the route has its allowance of waypoints. Each is the target that gains
/// the most for the range that it costs.
void insert_waypoints(const WaterMap& water, const Neighbourhood& region, Route& route, Rng& rng);

/// Erases the waypoints that add the least, until `count` are left.
void erase_waypoints(const Neighbourhood& around, std::size_t count, Route& route);

}  // namespace flotilla::horizon
