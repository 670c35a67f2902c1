#pragma once

#include <vector>

#include "core/water/grid.hpp"

namespace flotilla {

/// The lines on which the raster equals `level`, by marching squares (Lorensen and Cline, 1987).
/// Greater values lie to the left of each. A loop ends with its first point; any other line ends at
/// the last cell centres that have data.
std::vector<Path> isolines_of(const Raster& raster, double level);

}  // namespace flotilla
