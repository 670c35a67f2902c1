#include "actors/boat/navigation/chart.hpp"

#include "messages/convert/zones.hpp"

namespace flotilla {

bool Chart::update(const pb::Zones& zones) {
  if (zones.version() <= zones_.version()) return false;
  auto area = area_with(scenario_, zones);
  if (!area) return false;  // Status goes on showing that this boat lacks them.
  area_ = std::move(*area);
  zones_ = zones;
  return true;
}

bool Chart::is_closed(Point position) const {
  return !zones_.zones().empty() && workspace().clearance_m(position) <= 0 &&
         original().clearance_m(position) > 0;
}

}  // namespace flotilla
