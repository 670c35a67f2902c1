#pragma once

#include <span>

#include "core/water/grid.hpp"

namespace flotilla {

/// Fills `grid` from values at scattered points, by inverse squared distance to the nearest few
/// (Shepard, 1968). NaN values are left out, and one at least must remain.
Raster interpolate(std::span<const Point> points, std::span<const double> values, const Grid& grid);

}  // namespace flotilla
