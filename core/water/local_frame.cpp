#include "core/water/local_frame.hpp"

#include <GeographicLib/TransverseMercator.hpp>

namespace flotilla {
namespace {

const GeographicLib::TransverseMercator& projection() {
  static const GeographicLib::TransverseMercator true_scale(GeographicLib::Constants::WGS84_a(),
                                                            GeographicLib::Constants::WGS84_f(), 1);
  return true_scale;
}

Point from_equator(double meridian, LonLat position) {
  Point result;
  projection().Forward(meridian, position.lat, position.lon, result.x, result.y);
  return result;
}

/// Remembered, since a whole mission shares one origin and this is half of each conversion.
double northing_m(LonLat origin) {
  thread_local double lat = 0;
  thread_local double result_m = 0;
  if (origin.lat != lat) {
    lat = origin.lat;
    result_m = from_equator(0, {0, lat}).y;
  }
  return result_m;
}

}  // namespace

Point to_local(LonLat origin, LonLat position) {
  return from_equator(origin.lon, position) - Point{0, northing_m(origin)};
}

LonLat to_lon_lat(LonLat origin, Point position) {
  LonLat result;
  projection().Reverse(origin.lon, position.x, position.y + northing_m(origin), result.lat,
                       result.lon);
  return result;
}

}  // namespace flotilla
