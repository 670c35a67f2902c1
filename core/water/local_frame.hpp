#pragma once

#include "core/point.hpp"

namespace flotilla {

/// The local frame is a transverse Mercator projection of WGS84 with true scale at `origin`.
Point to_local(LonLat origin, LonLat position);
LonLat to_lon_lat(LonLat origin, Point position);

}  // namespace flotilla
