#include "app/config/prepare_scenario.hpp"

#include <cmath>
#include <set>

#include "actors/coordinator/planning/planner_check.hpp"
#include "actors/coordinator/planning/planning_setup.hpp"
#include "app/config/lake_conditions.hpp"
#include "app/config/load_land.hpp"
#include "core/water/launches.hpp"
#include "drivers/gis/outlines/read_water.hpp"
#include "drivers/storage/files.hpp"
#include "messages/mission/faults.hpp"
#include "messages/mission/fleet_boats.hpp"
#include "messages/mission/fleet_settings.hpp"
#include "messages/mission/mission_settings.hpp"
#include "messages/mission/networks_file.hpp"
#include "messages/wire/validate.hpp"
#include "messages/wire/wire.hpp"
#include "planners/registry.hpp"
#include "sim/faults/schedule.hpp"

namespace flotilla {
namespace {

/// One of our own maps holds one parameter, which the file is named for, and then its deviation.
bool is_own_map(const std::vector<Raster>& bands) {
  return bands.size() == 2 && bands[0].name == "mean" && bands[1].name == "sd";
}

Result<> fill_parameters(pb::Mission& mission, const std::vector<Raster>& bands) {
  const bool over_time = mission.truth().over_time();
  const bool named = !mission.parameters().empty();
  const bool is_one = over_time || is_own_map(bands);
  const std::size_t count = is_one ? 1 : bands.empty() ? mission.truth().count() : bands.size();
  if (over_time && (bands.size() < 2 || mission.parameters_size() > 1)) {
    return invalid("truth.over_time needs a truth file of two bands or more, and one parameter");
  }
  for (std::size_t i = 0; !named && i < count; ++i) {
    pb::Parameter& parameter = *mission.add_parameters();
    parameter.set_name(bands.empty() || over_time ? fmt::format("field_{}", i + 1) : bands[i].name);
    if (is_own_map(bands)) parameter.set_name(std::filesystem::path(mission.truth().file()).stem());
  }

  // Each parameter heads a column of samples.csv, beside these.
  std::set<std::string> taken = {"boat", "journal", "seq", "time_s", "utc",      "lon",
                                 "lat",  "x_m",     "y_m", "flags",  "under_way"};
  for (int i = 0; i < mission.parameters_size(); ++i) {
    pb::Parameter& parameter = *mission.mutable_parameters(i);
    const auto same_name = std::ranges::find(bands, parameter.name(), &Raster::name);
    parameter.set_name(safe_file_name(parameter.name()));
    if (!named && (taken.contains(parameter.name()) || !validate_name(parameter.name()))) {
      parameter.set_name(fmt::format("band_{}", i + 1));
    }
    FLOTILLA_TRY(
        in_context(fmt::format("parameters[{}].name", i + 1), validate_name(parameter.name())));
    if (!taken.insert(parameter.name()).second)
      return invalid("the parameter name '{}' is taken", parameter.name());
    if (parameter.has_lowest() && parameter.has_highest() &&
        parameter.lowest() >= parameter.highest()) {
      return invalid("parameter '{}': lowest must be below highest", parameter.name());
    }
    if (bands.empty()) continue;
    if (!parameter.has_band())
      parameter.set_band(named && same_name != bands.end() ? same_name - bands.begin() + 1 : i + 1);
    if (parameter.band() > bands.size()) {
      return invalid("parameter '{}' needs band {}, and {} has {}", parameter.name(),
                     parameter.band(), mission.truth().file(), bands.size());
    }
    if (!parameter.has_unit()) parameter.set_unit(bands[parameter.band() - 1].unit);
  }
  return {};
}

void fill_scales(pb::Mission& mission, const WaterMap& water) {
  constexpr double kMostGpsErrorM = 1;
  constexpr double kGpsErrorsInMargin = 8;  // So that ordinary error never grounds a boat.
  constexpr double kStopsAcross = 7;
  const double size_m = std::sqrt(water.area_m2());
  const double margin_m = water.spec().shore_margin_m;
  mission.mutable_map()->set_cell_m(water.spec().cell_m);
  mission.mutable_map()->set_shore_margin_m(margin_m);
  pb::FleetSettings& fleet = *mission.mutable_fleet();
  if (!fleet.has_boats() && !mission.boats().empty()) fleet.set_boats(mission.boats_size());
  if (!fleet.has_range_m()) fleet.set_range_m(default_range_m(water));
  if (!fleet.has_gps_error_m())
    fleet.set_gps_error_m(std::min(kMostGpsErrorM, margin_m / kGpsErrorsInMargin));
  if (!mission.has_stop_spacing_m())
    mission.set_stop_spacing_m(std::min(size_m, fleet.range_m() / 2) / kStopsAcross);
  if (mission.truth().from_sites() && !mission.truth().has_noise())
    mission.mutable_truth()->set_noise(0);  // The table's values have their own already.
  if (!mission.truth().has_period_s())
    mission.mutable_truth()->set_period_s(2 * size_m / fleet.speed_mps());
}

/// No file holds readings of a field that the seed makes up, so the files give only their places.
void match_earlier_to_truth(pb::Mission& mission) {
  if (mission.fleet().boats() == 0 || mission.truth().has_file() || mission.truth().from_sites())
    return;
  for (pb::EarlierSamples& table : *mission.mutable_earlier()) table.set_simulated(true);
}

/// Each launch that a vehicle may be given must be in its own area.
Result<> check_launch(const pb::BoatSettings& boat, const pb::Mission& mission,
                      const Geography& geography) {
  if (is_station(boat) && !boat.has_launch())
    return invalid("a station needs one: it stands there");
  const Workspace& area = geography.area->workspace_of(boat.name());
  const auto check = [&](const pb::Place& place) -> Result<> {
    FLOTILLA_TRY(locate(place, *geography.area->map()));
    if (locate(place, area)) return {};
    return invalid("[{}, {}] is too steep, on an obstacle, or outside the vehicle's area",
                   place.x(), place.y());
  };
  if (boat.has_launch()) return check(boat.launch());
  for (const pb::Place& place : mission.fleet().launch()) FLOTILLA_TRY(check(place));
  return {};
}

Result<> check_fleet(const pb::Mission& mission, const Geography& geography) {
  const WaterMap& water = *geography.area->map();
  FLOTILLA_TRY(in_context("fleet.launch", check_launch({}, mission, geography)));
  std::set<std::string> names;
  for (const pb::BoatSettings& boat : mission.boats()) {
    const std::string place = fmt::format("boats[{}]", names.size() + 1);
    FLOTILLA_TRY(in_context(place, validate_boat_name(boat.name())));
    if (!names.insert(boat.name()).second) return invalid("two boats are named '{}'", boat.name());
    FLOTILLA_TRY(
        in_context(place, parameter_mask(mission, {boat.sensors().begin(), boat.sensors().end()})));
    FLOTILLA_TRY(in_context(place + ".launch", check_launch(boat, mission, geography)));
  }
  // One lost packet must not stop a boat.
  if (const pb::LinkSettings& link = mission.link(); link.lease_s() < 3 * link.heartbeat_s()) {
    return invalid("link.lease_s is {}; use at least {}, three heartbeats", link.lease_s(),
                   3 * link.heartbeat_s());
  }
  for (int i = 0; i < mission.faults_size(); ++i) {
    FLOTILLA_TRY(
        in_context(fmt::format("faults[{}]", i + 1), check_fault(mission.faults(i), water)));
    const pb::Fault& fault = mission.faults(i);
    if (fault.share() > 0 && fault_for_each(fault, known_boats(mission), 0).empty()) {
      return invalid(
          "faults[{}]: a share is drawn from the boats that the mission lists, and '{}' matches "
          "none",
          i + 1, fault.target());
    }
  }
  return {};
}

Result<> check_dead_reckoning(const pb::Mission& mission) {
  const DeadReckoning reckoning = dead_reckoning(mission);
  FLOTILLA_TRY(reckoning.check_range(mission.fleet().range_m()));
  for (const pb::BoatSettings& boat : mission.boats())
    FLOTILLA_TRY(in_context("boat '" + boat.name() + "'", reckoning.check_range(boat.range_m())));
  return {};
}

Result<std::string> read_networks(const std::filesystem::path& file) {
  std::error_code unreadable;  // Reading it will say why.
  if (std::filesystem::file_size(file, unreadable) > kMaxNetworksBytes && !unreadable)
    return invalid("{}: it is too large to be a file of networks", file.string());
  std::string bytes = FLOTILLA_TRY(read_file(file));
  FLOTILLA_TRY(in_context(file, parse_networks(bytes)));
  return bytes;
}

}  // namespace

Result<Geography> load_geography(const pb::Mission& mission, const NoteSink& note) {
  const pb::MapSettings& map = mission.map();
  const std::string& file = map.has_file() ? map.file() : mission.truth().file();
  WaterSpec spec = builtin_lake();
  if (!file.empty()) {
    WaterFiles files{.map = file,
                     .keep_out = {map.keep_out().begin(), map.keep_out().end()},
                     .crs = map.crs(),
                     .cell_m = map.cell_m(),
                     .shore_margin_m = map.shore_margin_m(),
                     .lake = map.lake()};
    if (map.has_lake_at()) files.lake_at = Point{map.lake_at().x(), map.lake_at().y()};
    spec = FLOTILLA_TRY(read_water(files));
  } else if (!map.keep_out().empty()) {
    return invalid("map.keep_out needs map.file");
  } else if (map.has_lake() || map.has_lake_at()) {
    return invalid(
        "--lake and map.lake_at pick one lake from a file of several; give the file as --map");
  }
  if (map.has_cell_m()) spec.cell_m = map.cell_m();
  if (map.has_shore_margin_m()) spec.shore_margin_m = map.shore_margin_m();
  const auto water =
      FLOTILLA_TRY(in_context(file.empty() ? "map" : file, WaterMap::build(std::move(spec))));
  auto truth = std::make_shared<std::vector<Raster>>();
  if (mission.truth().has_file()) {
    const BandChoice choice{
        .over_time = mission.truth().over_time(),
        .variable = mission.parameters().empty() ? "" : mission.parameters(0).name(),
        .keeps_pixels = true};
    *truth = FLOTILLA_TRY(read_bands(mission.truth().file(), water->spec(), map.crs(), choice));
  }
  Geography geography{SurveyArea::of_water(water), truth};
  geography.drift = FLOTILLA_TRY(load_drift(mission, *water));
  pb::Mission by_boat = mission;
  FLOTILLA_TRY(expand_groups(by_boat));
  FLOTILLA_TRY(load_land(by_boat, geography, note));
  return geography;
}

Result<Scenario> prepare_scenario(pb::Mission mission, const Geography& geography) {
  if (!mission.planner().has_name())
    mission.mutable_planner()->set_name(planner_for(PlannerRole::kDefault).name);
  FLOTILLA_TRY(expand_groups(mission));
  FLOTILLA_TRY(fill_parameters(mission, *geography.truth));
  fill_scales(mission, *geography.area->map());
  match_earlier_to_truth(mission);
  FLOTILLA_TRY(validate(mission));
  if (mission.has_focus())
    FLOTILLA_TRY(in_context("focus", parameter_mask(mission, {mission.focus()})));
  FLOTILLA_TRY(check_fleet(mission, geography));
  Scenario scenario{fmt::format("virtual-{}", mission.seed()), 0, std::move(mission), geography};
  FLOTILLA_TRY(check_dead_reckoning(scenario.mission));
  if (scenario.mission.has_networks()) {
    scenario.networks = std::make_shared<std::string>(
        FLOTILLA_TRY(in_context("networks", read_networks(scenario.mission.networks()))));
  }
  FLOTILLA_TRY(check_planner(scenario));
  FLOTILLA_TRY(prepare_conditions(scenario));
  FLOTILLA_TRY(PlanningSession::open(planning_setup(scenario)));
  return scenario;
}

Result<Scenario> load_scenario(const pb::Mission& mission, const std::string& file,
                               const NoteSink& note) {
  Result<Scenario> scenario =
      load_geography(mission, note).and_then([&](const Geography& geography) {
        return prepare_scenario(mission, geography);
      });
  return file.empty() ? scenario : in_context(file, std::move(scenario));
}

}  // namespace flotilla
