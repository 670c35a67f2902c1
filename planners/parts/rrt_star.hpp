#pragma once

#include <optional>

#include "core/rng.hpp"
#include "core/water/water_map.hpp"

namespace flotilla {

/// A way through navigable water by RRT* (Karaman and Frazzoli, 2011), both ends included.
/// None if the tree has not reached `to` after `draws` random places.
std::optional<Path> rrt_star(const WaterMap& water, Point from, Point to, int draws, Rng& rng);

}  // namespace flotilla
