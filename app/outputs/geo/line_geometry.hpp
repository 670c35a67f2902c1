#pragma once

#include <optional>
#include <string>

#include "core/point.hpp"
#include "core/water/local_frame.hpp"

namespace flotilla {

/// A path as a GeoJSON LineString, in local metres if there is no origin. One that crosses the
/// antimeridian is cut there into a MultiLineString (RFC 7946, 3.1.9), or it would span the globe.
std::string line_geometry(const Path& path, const std::optional<LonLat>& origin);

}  // namespace flotilla
