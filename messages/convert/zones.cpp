#include "messages/convert/zones.hpp"

#include <algorithm>
#include <mutex>
#include <numbers>

#include "core/water/local_frame.hpp"
#include "messages/convert/convert.hpp"
#include "messages/wire/validate.hpp"

namespace flotilla {
namespace {

Path ring_of(const pb::Zones::Zone& zone) {
  Path ring;
  for (const pb::Point& vertex : zone.ring()) ring.push_back(from_message(vertex));
  return ring;
}

Result<std::shared_ptr<const SurveyArea>> build_area(const SurveyArea& base,
                                                     const pb::Zones& keep_out) {
  WaterSpec water = base.map()->spec();
  LandSpec land = base.land();
  for (const pb::Zones::Zone& zone : keep_out.zones()) {
    water.keep_out.push_back({ring_of(zone)});
    for (VehicleArea& area : land.areas) area.obstacles.push_back(water.keep_out.back());
  }
  return SurveyArea::build(FLOTILLA_TRY(WaterMap::build(std::move(water))), std::move(land));
}

Result<Point> in_frame(const pb::Place& place, const WaterMap& water) {
  if (const auto point = to_frame(water.origin(), {place.x(), place.y()})) return *point;
  return invalid("[{}, {}] is nowhere near the water; put longitude first", place.x(), place.y());
}

Result<Path> ring_of(const pb::Change& change, const WaterMap& water) {
  constexpr int kCircleVertices = 16;
  Path ring;
  if (change.has_place() && change.has_radius_m() && change.area().empty()) {
    const Point centre = FLOTILLA_TRY(in_frame(change.place(), water));
    const double turn_rad = 2 * std::numbers::pi / kCircleVertices;
    const double radius_m = change.radius_m() / std::cos(turn_rad / 2);  // It holds the circle.
    for (int i = 0; i < kCircleVertices; ++i)
      ring.push_back(centre + unit_vector(i * turn_rad) * radius_m);
  }
  for (const pb::Place& corner : change.area())
    ring.push_back(FLOTILLA_TRY(in_frame(corner, water)));
  if (ring.size() > 1 && ring.front() == ring.back()) ring.pop_back();
  if (ring.size() < 3)
    return invalid("a zone needs three corners or more, a place and radius_m, or a file");
  return ring;
}

}  // namespace

pb::Zones keep_out_only(const pb::Zones& zones) {
  pb::Zones kept;
  kept.set_version(zones.version());
  for (const pb::Zones::Zone& zone : zones.zones()) {
    if (!zone.has_weight()) *kept.add_zones() = zone;
  }
  return kept;
}

std::vector<PriorityArea> priority_areas(const pb::Zones& zones) {
  std::vector<PriorityArea> areas;
  for (const pb::Zones::Zone& zone : zones.zones()) {
    if (zone.has_weight()) areas.push_back({ring_of(zone), zone.weight()});
  }
  return areas;
}

Result<std::shared_ptr<const SurveyArea>> area_with(const Scenario& scenario,
                                                    const pb::Zones& zones) {
  struct Built {
    std::shared_ptr<const SurveyArea> base;
    std::string zones;
    std::weak_ptr<const SurveyArea> area;
  };
  static std::mutex mutex;
  static std::vector<Built> cache;

  const pb::Zones keep_out = keep_out_only(zones);
  if (keep_out.zones().empty()) return scenario.geography.area;
  const std::string key = keep_out.SerializeAsString();
  const std::scoped_lock lock(mutex);
  std::erase_if(cache, [](const Built& built) { return built.area.expired(); });
  for (const Built& built : cache) {
    if (built.base != scenario.geography.area || built.zones != key) continue;
    if (auto area = built.area.lock()) return area;
  }
  auto area = FLOTILLA_TRY(build_area(scenario.area(), keep_out));
  cache.push_back({scenario.geography.area, key, area});
  return area;
}

pb::Place place_of(Point position, const Workspace& water) {
  if (const auto origin = water.origin()) {
    const LonLat place = to_lon_lat(*origin, position);
    position = {place.lon, place.lat};
  }
  pb::Place place;
  place.set_x(position.x);
  place.set_y(position.y);
  return place;
}

Result<pb::Zones::Zone> zone_of(const pb::Change& change, const WaterMap& water) {
  FLOTILLA_TRY(in_context("name", validate_name(change.name())));
  const std::vector<Polygon> outline = {{FLOTILLA_TRY(ring_of(change, water))}};
  const std::vector<Polygon> covered = FLOTILLA_TRY(
      intersection(FLOTILLA_TRY(merged(outline)), FLOTILLA_TRY(merged(water.spec().water))));
  if (covered.empty()) return invalid("the zone '{}' covers no water", change.name());
  pb::Zones::Zone zone;
  zone.set_name(change.name());
  for (const Point vertex : outline[0].outer) *zone.add_ring() = to_message(vertex);
  if (change.kind() == pb::Change::PRIORITY) zone.set_weight(change.weight());
  return zone;
}

}  // namespace flotilla
