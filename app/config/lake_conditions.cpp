#include "app/config/lake_conditions.hpp"

#include <algorithm>
#include <cmath>

#include "actors/coordinator/planning/retasker.hpp"
#include "core/water/launches.hpp"
#include "core/water/local_frame.hpp"
#include "drivers/gis/outlines/read_water.hpp"
#include "messages/convert/zones.hpp"
#include "messages/mission/fleet_settings.hpp"
#include "messages/mission/mission_settings.hpp"
#include "messages/wire/validate.hpp"

namespace flotilla {
namespace {

template <class Settings>
Result<> add_rasters(const Settings& settings, double share, const WaterMap& water,
                     std::vector<Raster>& rasters) {
  if (!settings.has_file()) return {};
  std::vector<Raster> bands =
      FLOTILLA_TRY(read_bands(settings.file(), water.spec(), settings.crs()));
  if (bands.size() != 2) {
    return invalid("{} has {} bands; give two, the eastward and the northward speed in m/s",
                   settings.file(), bands.size());
  }
  for (Raster& band : bands) {
    for (float& speed : band.values) speed *= static_cast<float>(share);
    rasters.push_back(std::move(band));
  }
  return {};
}

std::vector<pb::Place> given_launches(const pb::Mission& mission) {
  std::vector<pb::Place> launches(mission.fleet().launch().begin(), mission.fleet().launch().end());
  for (const pb::BoatSettings& boat : mission.boats()) {
    if (boat.has_launch()) launches.push_back(boat.launch());
  }
  for (const pb::Fault& fault : mission.faults()) {
    if (fault.has_launch()) launches.push_back(fault.launch());
  }
  return launches;
}

Result<> prepare_separation(Scenario& scenario) {
  constexpr double kUsualM = 5;
  constexpr double kSeparationsAcross = 8;  // Of each boat's share of the water.
  constexpr double kFewestBoats = 4;        // A live mission's boats are yet to come.
  pb::FleetSettings& fleet = *scenario.mission.mutable_fleet();
  if (fleet.has_separation_m()) {
    if (fleet.gps_denied() && fleet.separation_m() > 0)
      return invalid("fleet.separation_m needs GPS: without it, boats' positions do not agree");
    return {};
  }
  const double boats = std::max<double>(fleet.boats(), kFewestBoats);
  const double room_m = std::sqrt(scenario.water().area_m2() / boats) / kSeparationsAcross;
  const bool applies = !fleet.gps_denied() && ground_of(scenario.mission) == Ground::kWater;
  fleet.set_separation_m(applies ? std::min(kUsualM, room_m) : 0);
  return {};
}

Result<> prepare_radio(Scenario& scenario) {
  pb::Mission& mission = scenario.mission;
  if (!mission.radio().has_range_m()) return {};
  const WaterMap& water = scenario.water();
  const std::vector<pb::Place> launches = given_launches(mission);
  if (!mission.radio().has_base()) {
    const double offset = Rng(mission.seed()).fork("launch").fork("").uniform();
    *mission.mutable_radio()->mutable_base() =
        launches.empty() ? place_of(default_launch(water, 0, 1, offset), water) : launches.front();
  }
  const pb::Place& base = mission.radio().base();
  const std::optional<Point> centre = to_frame(water.origin(), {base.x(), base.y()});
  const Disc reach = *radio_reach(scenario);
  if (!centre || !reach.contains(water.nearest_navigable(*centre, water.part_of(*centre))))
    return invalid("radio.base [{}, {}] reaches no water; put longitude first", base.x(), base.y());
  for (const pb::Place& launch : launches) {
    const Point place = FLOTILLA_TRY(locate(launch, water));
    if (reach.contains(water.nearest_navigable(place, water.part_of(place)))) continue;
    return invalid(
        "the launch [{}, {}] is {:.0f} m from radio.base, so a boat there would get no orders; "
        "move "
        "one of them, or raise radio.range_m",
        launch.x(), launch.y(), distance_m(place, *centre));
  }
  return {};
}

Result<> check_drift(const Scenario& scenario) {
  constexpr double kMostShareOfSpeed = 0.9;
  double speed_mps = scenario.mission.fleet().speed_mps();
  for (const pb::BoatSettings& boat : scenario.mission.boats()) {
    if (boat.has_speed_mps()) speed_mps = std::min(speed_mps, boat.speed_mps());
  }
  const double drift_mps = scenario.geography.drift->max_mps();
  if (drift_mps <= kMostShareOfSpeed * speed_mps) return {};
  return invalid("wind and current together reach {:.2f} m/s, which a boat of {} m/s cannot stem",
                 drift_mps, speed_mps);
}

Result<> prepare_change(pb::Change& change, const Scenario& scenario) {
  if (!change.has_kind()) return invalid("a change needs a kind");
  switch (change.kind()) {
    case pb::Change::GOTO:
      if (!change.has_place()) return invalid("goto needs a place");
      FLOTILLA_TRY(locate(change.place(), scenario.water()));
      [[fallthrough]];
    case pb::Change::HOLD:
    case pb::Change::RESUME:
      return in_context("boat", validate_name(change.boat()));
    case pb::Change::LIFT:
      return in_context("name", validate_name(change.name()));
    case pb::Change::PLANNER:
      return check_new_planner(change.planner(), scenario);
    default:
      FLOTILLA_TRY(read_zone_file(change));
      FLOTILLA_TRY(zone_of(change, scenario.water()));
      return {};
  }
}

}  // namespace

Result<std::shared_ptr<const Drift>> load_drift(const pb::Mission& mission, const WaterMap& water) {
  std::vector<Raster> rasters;
  FLOTILLA_TRY(in_context("current", add_rasters(mission.current(), 1, water, rasters)));
  FLOTILLA_TRY(
      in_context("wind", add_rasters(mission.wind(), mission.wind().leeway(), water, rasters)));
  return std::make_shared<const Drift>(steady_drift(mission), std::move(rasters));
}

Result<> prepare_conditions(Scenario& scenario) {
  pb::Mission& mission = scenario.mission;
  // A sweep may change the steady part, and keep the geography.
  scenario.geography.drift =
      std::make_shared<Drift>(steady_drift(mission), scenario.geography.drift->rasters());
  FLOTILLA_TRY(prepare_separation(scenario));
  FLOTILLA_TRY(prepare_radio(scenario));
  FLOTILLA_TRY(check_drift(scenario));
  if (!mission.fleet().must_return() && sortie_schedule(mission).start_s(1, 0))
    return invalid("boats that need not return cannot recharge for another sortie");
  for (int i = 0; i < mission.changes_size(); ++i) {
    FLOTILLA_TRY(in_context(fmt::format("changes[{}]", i + 1),
                            prepare_change(*mission.mutable_changes(i), scenario)));
  }
  std::ranges::stable_sort(*mission.mutable_changes(), {}, &pb::Change::at_s);
  return {};
}

Result<> read_zone_file(pb::Change& change) {
  if (!change.has_file()) return {};
  const WaterSpec drawn = FLOTILLA_TRY(read_water({.map = change.file()}));
  if (drawn.water.size() != 1)
    return invalid("{} holds {} polygons, and a zone is one", change.file(), drawn.water.size());
  for (const Point corner : drawn.water[0].outer) {
    const LonLat place =
        drawn.origin ? to_lon_lat(*drawn.origin, corner) : LonLat{corner.x, corner.y};
    pb::Place& added = *change.add_area();
    added.set_x(place.lon);
    added.set_y(place.lat);
  }
  FLOTILLA_TRY(in_context(change.file(), validate(change)));
  change.clear_file();
  return {};
}

}  // namespace flotilla
