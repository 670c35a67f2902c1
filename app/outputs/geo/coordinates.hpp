#pragma once

#include <fmt/format.h>

#include <string>

#include "core/water/local_frame.hpp"
#include "messages/mission/scenario.hpp"

namespace flotilla {

/// "lon,lat" to about a millimetre, or "x,y" on a map with no georeference.
inline std::string coordinates(Point point, const Scenario& scenario) {
  const auto& origin = scenario.water().spec().origin;
  if (!origin) return fmt::format("{:.3f},{:.3f}", point.x, point.y);
  const LonLat place = to_lon_lat(*origin, point);
  return fmt::format("{:.8f},{:.8f}", place.lon, place.lat);
}

}  // namespace flotilla
