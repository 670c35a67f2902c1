#pragma once

#include <span>
#include <vector>

#include "core/water/polygon.hpp"

namespace flotilla::water {

/// Cuts off bays up to `depth_m` deep, such as the steps of a traced image. The polygons only
/// shrink and stay connected, and every place cut off can see straight out of its bay.
std::vector<Polygon> without_notches(std::span<const Polygon> polygons, double depth_m);

}  // namespace flotilla::water
