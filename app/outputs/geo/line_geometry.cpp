#include "app/outputs/geo/line_geometry.hpp"

#include <fmt/format.h>

#include <cmath>
#include <vector>

namespace flotilla {
namespace {

/// Longitude and latitude as x and y.
std::vector<Path> cut_at_antimeridian(const Path& path, LonLat origin) {
  std::vector<Path> parts(1);
  for (const Point point : path) {
    const LonLat place = to_lon_lat(origin, point);
    const Point next{std::remainder(place.lon, 360), place.lat};
    if (!parts.back().empty() && std::abs(next.x - parts.back().back().x) > 180) {
      const Point last = parts.back().back();
      const double edge = std::copysign(180, last.x);
      const double span = next.x + 2 * edge - last.x;
      const double lat = span == 0 ? last.y : std::lerp(last.y, next.y, (edge - last.x) / span);
      parts.back().push_back({edge, lat});
      parts.push_back({{-edge, lat}});
    }
    parts.back().push_back(next);
  }
  return parts;
}

std::string positions(Path line, int decimals) {
  if (line.size() == 1) line.push_back(line.front());  // A line needs two points.
  std::string text;
  for (const Point point : line)
    text += fmt::format("{0}[{1:.{3}f},{2:.{3}f}]", text.empty() ? "" : ",", point.x, point.y,
                        decimals);
  return "[" + text + "]";
}

}  // namespace

std::string line_geometry(const Path& path, const std::optional<LonLat>& origin) {
  const int decimals = origin ? 8 : 3;  // About a millimetre.
  const std::vector<Path> parts =
      origin ? cut_at_antimeridian(path, *origin) : std::vector<Path>(1, path);
  if (parts.size() == 1)
    return fmt::format(R"({{"type": "LineString", "coordinates": {}}})",
                       positions(parts[0], decimals));
  std::string text;
  for (const Path& part : parts) text += (text.empty() ? "" : ",") + positions(part, decimals);
  return fmt::format(R"({{"type": "MultiLineString", "coordinates": [{}]}})", text);
}

}  // namespace flotilla
