#include "messages/mission/scenario.hpp"

#include <algorithm>
#include <numbers>

#include "core/options.hpp"
#include "messages/convert/convert.hpp"
#include "messages/land.pb.h"
#include "messages/mission/planner_command.hpp"
#include "messages/wire/validate.hpp"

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

Result<Raster> read_band(const pb::MissionSpec::Band& band) {
  const int columns = static_cast<int>(band.columns());
  if (columns == 0 || band.values().empty() || band.values_size() % columns != 0) {
    return invalid("the band '{}' is not a rectangle", band.name());
  }
  const Grid grid{from_message(band.north_west()), band.cell_m(), columns,
                  band.values_size() / columns};
  return Raster{band.name(), band.unit(), grid, {band.values().begin(), band.values().end()}};
}

void write_band(const Raster& raster, pb::MissionSpec::Band& band) {
  band.set_name(raster.name);
  band.set_unit(raster.unit);
  *band.mutable_north_west() = to_message(raster.grid.north_west);
  band.set_cell_m(raster.grid.cell_m);
  band.set_columns(raster.grid.columns);
  band.mutable_values()->Add(raster.values.begin(), raster.values.end());
}

std::string write_land(const Geography& geography, bool with_truth) {
  const LandSpec& spec = geography.area->land();
  pb::Land land;
  for (const Point place : spec.sites) *land.add_sites() = to_message(place);
  land.set_site_radius_m(spec.site_radius_m);
  for (const auto& [at_sites, elsewhere] : spec.covariates) {
    pb::Land::Covariate& covariate = *land.add_covariates();
    covariate.mutable_column()->mutable_at_sites()->Add(at_sites.begin(), at_sites.end());
    write_band(elsewhere, *covariate.mutable_elsewhere());
  }
  if (spec.terrain) {
    write_band(spec.terrain->elevation, *land.mutable_terrain()->mutable_elevation());
    land.mutable_terrain()->set_climb_cost(spec.terrain->climb_cost);
    land.mutable_terrain()->set_roadmap_points(spec.terrain->roadmap_points);
  }
  for (const auto& [outline, obstacles, on_terrain] : spec.areas) {
    pb::Land::Area& area = *land.add_areas();
    write_polygons(outline, *area.mutable_water());
    write_polygons(obstacles, *area.mutable_keep_out());
    area.set_on_terrain(on_terrain);
  }
  for (const auto& [name, area] : spec.area_of) {
    pb::Land::Vehicle& vehicle = *land.add_vehicles();
    vehicle.set_name(name);
    vehicle.set_area(area);
  }
  if (with_truth && geography.site_truth) {
    for (const std::vector<double>& column : *geography.site_truth)
      land.add_truth()->mutable_at_sites()->Add(column.begin(), column.end());
  }
  return land.SerializeAsString();
}

/// Into `scenario`, which has its mission and its water.
Result<> read_land(const std::string& bytes, Scenario& scenario) {
  pb::Land land;
  if (!land.ParseFromString(bytes)) return invalid("it cannot be read");
  FLOTILLA_TRY(validate(land));
  const auto read_column = [](const pb::Land::Column& column) {
    return std::vector<double>(column.at_sites().begin(), column.at_sites().end());
  };
  LandSpec spec{.site_radius_m = land.site_radius_m()};
  for (const pb::Point& place : land.sites()) spec.sites.push_back(from_message(place));
  for (const pb::Land::Covariate& covariate : land.covariates()) {
    spec.covariates.push_back(
        {read_column(covariate.column()), FLOTILLA_TRY(read_band(covariate.elsewhere()))});
  }
  if (const pb::Land::Terrain& terrain = land.terrain(); land.has_terrain()) {
    spec.terrain = {FLOTILLA_TRY(read_band(terrain.elevation())), terrain.climb_cost(),
                    terrain.roadmap_points()};
  }
  for (const pb::Land::Area& area : land.areas()) {
    spec.areas.push_back(
        {read_polygons(area.water()), read_polygons(area.keep_out()), area.on_terrain()});
  }
  for (const pb::Land::Vehicle& vehicle : land.vehicles())
    spec.area_of[vehicle.name()] = vehicle.area();
  scenario.geography.area = FLOTILLA_TRY(SurveyArea::build(scenario.area().map(), std::move(spec)));

  if (land.truth().empty()) return {};
  auto truth = std::make_shared<std::vector<std::vector<double>>>();
  for (const pb::Land::Column& column : land.truth()) {
    if (column.at_sites_size() == land.sites_size()) truth->push_back(read_column(column));
  }
  if (std::ssize(*truth) != scenario.mission.parameters_size())
    return invalid("its truth does not match the sites and the parameters");
  scenario.geography.site_truth = std::move(truth);
  return {};
}

}  // namespace

void write_polygons(const std::vector<Polygon>& polygons, PolygonMessages& messages) {
  for (const Polygon& polygon : polygons) {
    const auto add_ring = [message = messages.Add()](const Path& ring) {
      pb::MissionSpec::Ring& added = *message->add_rings();
      for (const Point point : ring) {
        added.add_xy(point.x);
        added.add_xy(point.y);
      }
    };
    add_ring(polygon.outer);
    std::ranges::for_each(polygon.holes, add_ring);
  }
}

pb::MissionSpec to_mission_spec(const Scenario& scenario, bool with_truth) {
  pb::MissionSpec mission_spec;
  mission_spec.set_mission_id(scenario.id);
  mission_spec.set_started_utc_s(scenario.started_utc_s);
  *mission_spec.mutable_mission() = scenario.mission;
  take_planner_command(*mission_spec.mutable_mission());
  const WaterSpec& spec = scenario.water().spec();
  write_polygons(spec.water, *mission_spec.mutable_water());
  write_polygons(spec.keep_out, *mission_spec.mutable_keep_out());
  if (spec.origin) {
    mission_spec.mutable_origin()->set_x(spec.origin->lon);
    mission_spec.mutable_origin()->set_y(spec.origin->lat);
  }
  if (scenario.networks) mission_spec.set_networks(*scenario.networks);
  if (!scenario.area().land().empty())
    mission_spec.set_land(write_land(scenario.geography, with_truth));
  for (const Raster& raster : scenario.geography.drift->rasters())
    write_band(raster, *mission_spec.add_drift());
  if (!with_truth) return mission_spec;
  for (const Raster& raster : *scenario.geography.truth)
    write_band(raster, *mission_spec.add_truth());
  return mission_spec;
}

Result<Scenario> from_mission_spec(const pb::MissionSpec& mission_spec) {
  WaterSpec spec{.water = read_polygons(mission_spec.water()),
                 .keep_out = read_polygons(mission_spec.keep_out()),
                 .cell_m = mission_spec.mission().map().cell_m(),
                 .shore_margin_m = mission_spec.mission().map().shore_margin_m()};
  if (mission_spec.has_origin())
    spec.origin = LonLat{mission_spec.origin().x(), mission_spec.origin().y()};
  auto truth = std::make_shared<std::vector<Raster>>();
  for (const auto& band : mission_spec.truth()) truth->push_back(FLOTILLA_TRY(read_band(band)));
  auto water = FLOTILLA_TRY(WaterMap::build(std::move(spec)));
  Scenario scenario{mission_spec.mission_id(),
                    mission_spec.started_utc_s(),
                    mission_spec.mission(),
                    {SurveyArea::of_water(std::move(water)), std::move(truth)}};
  take_planner_command(scenario.mission);
  std::vector<Raster> drift;
  for (const auto& band : mission_spec.drift()) drift.push_back(FLOTILLA_TRY(read_band(band)));
  scenario.geography.drift =
      std::make_shared<Drift>(steady_drift(scenario.mission), std::move(drift));
  if (mission_spec.has_land())
    FLOTILLA_TRY(in_context("the mission's land", read_land(mission_spec.land(), scenario)));
  if (mission_spec.has_networks())
    scenario.networks = std::make_shared<std::string>(mission_spec.networks());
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

Point steady_drift(const pb::Mission& mission) {
  const auto bearing = [](double degrees) {
    return unit_vector((90 - degrees) * std::numbers::pi / 180);
  };
  const pb::WindSettings& wind = mission.wind();
  return bearing(mission.current().towards_deg()) * mission.current().speed_mps() -
         bearing(wind.from_deg()) * (wind.speed_mps() * wind.leeway());
}

std::size_t focus_of(const pb::Mission& mission) {
  const auto found = std::ranges::find(mission.parameters(), mission.focus(), &pb::Parameter::name);
  return found == mission.parameters().end() ? 0 : found - mission.parameters().begin();
}

Result<Point> locate(const pb::Place& place, const Workspace& water) {
  // Outlines are coarse and levels change, so a real slipway may lie this far up the mapped bank.
  constexpr double kMaxInlandM = 30;
  const std::optional<LonLat> origin = water.origin();
  const std::string given = fmt::format("[{}, {}]", place.x(), place.y());
  const std::optional<Point> point = to_frame(origin, {place.x(), place.y()});
  if (point && water.clearance_m(*point) >= 0) return *point;

  std::string advice = fmt::format("give [{}] of a place on the water",
                                   origin ? "longitude, latitude" : "x, y in metres");
  if (point) {
    const Point nearest = water.nearest_navigable(*point, water.part_of(*point));
    const double away_m = distance_m(*point, nearest);
    advice = fmt::format("the nearest navigable place is {}, {:.0f} m away",
                         place_text(origin, nearest), away_m);
    if (water.contains(*point)) return invalid("{} is inside a keep-out zone; {}", given, advice);
    if (away_m <= kMaxInlandM + water.margin_m()) return nearest;
  }
  if (const auto swapped = to_frame(origin, {place.y(), place.x()});
      origin && swapped && water.contains(*swapped)) {
    return invalid("{} is on land, but [{}, {}] is on water: put longitude first", given, place.y(),
                   place.x());
  }
  return invalid("{} is on land; {}", given, advice);
}

}  // namespace flotilla
