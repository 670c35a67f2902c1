#include "messages/scenario.hpp"

#include <algorithm>

#include "core/options.hpp"
#include "core/water/local_frame.hpp"
#include "messages/convert.hpp"

namespace flotilla {
namespace {

std::vector<Polygon> read_polygons(const PolygonMessages& messages) {
  std::vector<Polygon> polygons;
  for (const auto& message : messages) {
    Polygon& polygon = polygons.emplace_back();
    for (const auto& ring : message.rings()) {
      Path& path = polygon.outer.empty() ? polygon.outer : polygon.holes.emplace_back();
      for (int i = 0; i + 1 < ring.xy_size(); i += 2) path.push_back({ring.xy(i), ring.xy(i + 1)});
    }
  }
  return polygons;
}

Result<Raster> read_band(const pb::Briefing::Band& band) {
  const int columns = static_cast<int>(band.columns());
  if (columns == 0 || band.values().empty() || band.values_size() % columns != 0) {
    return invalid("the truth band '{}' is not a rectangle", band.name());
  }
  const Grid grid{from_message(band.north_west()), band.cell_m(), columns,
                  band.values_size() / columns};
  return Raster{band.name(), band.unit(), grid, {band.values().begin(), band.values().end()}};
}

}  // namespace

void write_polygons(const std::vector<Polygon>& polygons, PolygonMessages& messages) {
  for (const Polygon& polygon : polygons) {
    const auto add_ring = [message = messages.Add()](const Path& ring) {
      pb::Briefing::Ring& added = *message->add_rings();
      for (const Point point : ring) {
        added.add_xy(point.x);
        added.add_xy(point.y);
      }
    };
    add_ring(polygon.outer);
    std::ranges::for_each(polygon.holes, add_ring);
  }
}

pb::Briefing to_briefing(const Scenario& scenario, bool with_truth) {
  pb::Briefing briefing;
  briefing.set_mission_id(scenario.id);
  briefing.set_started_utc_s(scenario.started_utc_s);
  *briefing.mutable_mission() = scenario.mission;
  const WaterSpec& spec = scenario.water().spec();
  write_polygons(spec.water, *briefing.mutable_water());
  write_polygons(spec.keep_out, *briefing.mutable_keep_out());
  if (spec.origin) {
    briefing.mutable_origin()->set_x(spec.origin->lon);
    briefing.mutable_origin()->set_y(spec.origin->lat);
  }
  if (scenario.networks) briefing.set_networks(*scenario.networks);
  if (!with_truth) return briefing;
  for (const Raster& raster : *scenario.site.truth) {
    pb::Briefing::Band& band = *briefing.add_truth();
    band.set_name(raster.name);
    band.set_unit(raster.unit);
    *band.mutable_north_west() = to_message(raster.grid.north_west);
    band.set_cell_m(raster.grid.cell_m);
    band.set_columns(raster.grid.columns);
    band.mutable_values()->Add(raster.values.begin(), raster.values.end());
  }
  return briefing;
}

Result<Scenario> from_briefing(const pb::Briefing& briefing) {
  WaterSpec spec{.water = read_polygons(briefing.water()),
                 .keep_out = read_polygons(briefing.keep_out()),
                 .cell_m = briefing.mission().map().cell_m(),
                 .shore_margin_m = briefing.mission().map().shore_margin_m()};
  if (briefing.has_origin()) spec.origin = LonLat{briefing.origin().x(), briefing.origin().y()};
  auto truth = std::make_shared<std::vector<Raster>>();
  for (const auto& band : briefing.truth()) truth->push_back(FLOTILLA_TRY(read_band(band)));
  auto water = FLOTILLA_TRY(WaterMap::build(std::move(spec)));
  Scenario scenario{briefing.mission_id(),
                    briefing.started_utc_s(),
                    briefing.mission(),
                    {std::move(water), std::move(truth)}};
  if (briefing.has_networks())
    scenario.networks = std::make_shared<std::string>(briefing.networks());
  return scenario;
}

std::shared_ptr<const Scenario> scenario_for_vehicle(std::shared_ptr<const Scenario> scenario,
                                                     const std::string& /*name*/) {
  return scenario;
}

Result<std::uint64_t> parameter_mask(const pb::Mission& mission,
                                     const std::vector<std::string>& names) {
  std::vector<std::string> known;
  for (const auto& parameter : mission.parameters()) known.push_back(parameter.name());
  std::uint64_t mask = 0;
  for (const std::string& name : names.empty() ? known : names) {
    const auto found = std::ranges::find(known, name);
    if (found == known.end()) return unknown_name("parameter", name, known);
    mask |= std::uint64_t{1} << (found - known.begin());
  }
  return mask;
}

std::size_t focus_of(const pb::Mission& mission) {
  const auto found = std::ranges::find(mission.parameters(), mission.focus(), &pb::Parameter::name);
  return found == mission.parameters().end() ? 0 : found - mission.parameters().begin();
}

Result<Point> locate(const pb::Place& place, const WaterMap& water) {
  const auto on_water = [&](double x, double y) -> std::optional<Point> {
    const auto& origin = water.spec().origin;
    if (origin && (std::abs(x) > 360 || std::abs(y) > 90)) return {};
    const Point point = origin ? to_local(*origin, {x, y}) : Point{x, y};
    return water.is_water(point) ? std::optional(point) : std::nullopt;
  };
  if (const auto point = on_water(place.x(), place.y())) {
    if (water.clearance_m(*point) >= 0) return *point;
    return invalid("[{}, {}] is inside a keep-out zone", place.x(), place.y());
  }
  if (on_water(place.y(), place.x())) {
    return invalid("[{0}, {1}] is on land, but [{1}, {0}] is on water: put longitude first",
                   place.x(), place.y());
  }
  return invalid("[{}, {}] is on land; give [{}] of a place on the water", place.x(), place.y(),
                 water.spec().origin ? "longitude, latitude" : "x, y in metres");
}

}  // namespace flotilla
