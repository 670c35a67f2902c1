#include "app/onboard/boat_config.hpp"

#include <fmt/format.h>

#include <set>
#include <thread>

#include "app/shell/settings.hpp"
#include "core/options.hpp"
#include "core/water/local_frame.hpp"
#include "drivers/sensors/compensation.hpp"
#include "drivers/storage/files.hpp"
#include "messages/mission/fleet_boats.hpp"
#include "messages/mission/mission_settings.hpp"
#include "messages/wire/validate.hpp"
#include "messages/wire/wire.hpp"

namespace flotilla {
namespace {

Result<> check_boat(const pb::BoatFile& boat) {
  if (!boat.has_name()) return invalid("give the boat a `name`");
  FLOTILLA_TRY(in_context("name", validate_boat_name(boat.name())));
  if (!boat.has_connect())
    return invalid("give `connect`, the coordinator's address, such as tcp://192.168.2.1:7600");
  if (!boat.autopilot().has_port())
    return invalid("give `port` under [autopilot], such as /dev/ttyACM0");
  if (boat.autopilot().own_system_id() == boat.autopilot().system_id())
    return invalid("autopilot.own_system_id must differ from autopilot.system_id");
  const pb::BatterySettings& battery = boat.battery();
  if ((battery.has_empty_v() || battery.has_full_v()) &&
      !(battery.has_empty_v() && battery.empty_v() < battery.full_v())) {
    return invalid("give both battery.empty_v and a higher battery.full_v, or neither");
  }
  if (boat.sensors().empty() && !boat.autopilot().simulator())
    return invalid("give at least one [[sensors]] table");
  return {};
}

Result<> check_sensors_differ(const pb::BoatFile& boat) {
  std::set<std::string> names;
  std::set<std::string> ports = {boat.autopilot().port()};
  std::set<std::string> parameters;
  for (const pb::SensorSettings& sensor : boat.sensors()) {
    FLOTILLA_TRY(in_context(fmt::format("sensors[{}].name", names.size() + 1),
                            validate_name(sensor.name())));
    if (!names.insert(sensor.name()).second)
      return invalid("two sensors are named '{}'; give each its own `name`", sensor.name());
    if (sensor.has_port() && !ports.insert(sensor.port()).second)
      return invalid("two devices are on the port {}", sensor.port());
    for (const auto& value : sensor.values()) {
      if (!parameters.insert(value.parameter()).second)
        return invalid("the parameter '{}' is measured twice", value.parameter());
    }
  }
  return {};
}

Result<> match_sensors(const BoatConfig& config, MissionBinding& binding) {
  const pb::Mission& mission = binding.scenario->mission;
  for (const auto& sensor : config.sensors) {
    const std::string& name = sensor->settings().name();
    const std::uint64_t mask = measured_by(sensor->settings(), mission);
    if (mask == 0) continue;
    binding.parameters[name] = mask;
    if (sensor->longest_s() > mission.link().sensor_timeout_s()) {
      return invalid("sensor '{}' may take {:g} s; raise the mission's link.sensor_timeout_s to it",
                     name, sensor->longest_s());
    }
  }
  if (!binding.parameters.empty()) return {};
  std::vector<std::string> wanted;
  for (const auto& parameter : mission.parameters()) wanted.push_back(parameter.name());
  return invalid("the mission maps {}, and no sensor's `parameter` is among them",
                 fmt::join(wanted, ", "));
}

/// Whether a boat with no GPS can do this mission's work, and stay off the shore.
Result<> check_dead_reckoning(const pb::MissionSpec& spec, double range_m) {
  const pb::Mission& mission = spec.mission();
  if (!mission.fleet().gps_denied())
    return invalid("autopilot.dead_reckoning is only for a mission with fleet.gps_denied");
  if (spec.has_needs_relative_positions()) return invalid("{}", spec.needs_relative_positions());
  return dead_reckoning(mission).check_range(range_m);
}

}  // namespace

Result<pb::BoatFile> read_boat_file(const std::filesystem::path& file) {
  pb::BoatFile boat;
  FLOTILLA_TRY(read_settings(file, boat));
  if (!boat.has_state())
    boat.set_state(std::filesystem::absolute(file).parent_path() / "state" /
                   safe_file_name(boat.name()));
  return boat;
}

Result<BoatConfig> open_devices(pb::BoatFile boat, const Clock& clock) {
  FLOTILLA_TRY(check_boat(boat));
  for (pb::SensorSettings& sensor : *boat.mutable_sensors()) {
    if (!sensor.has_name()) sensor.set_name(spelled(pb::SensorSettings::Kind_Name(sensor.kind())));
  }
  FLOTILLA_TRY(check_sensors_differ(boat));

  const pb::AutopilotSettings& link = boat.autopilot();
  auto port = FLOTILLA_TRY(in_context("autopilot", open_port(link.port(), link.baud(), clock)));
  BoatConfig config{boat, std::make_unique<mavlink::Autopilot>(link, std::move(port), clock)};
  if (link.simulator()) return config;
  const Subscribe subscribe = [&](auto relay) { config.autopilot->on_readings(std::move(relay)); };
  for (const pb::SensorSettings& settings : boat.sensors()) {
    auto sensor = FLOTILLA_TRY(in_context(fmt::format("sensor '{}'", settings.name()),
                                          open_sensor(settings, clock, subscribe)));
    config.sensors.push_back(std::move(sensor));
  }
  config.thermometer = FLOTILLA_TRY(in_context(
      "water_temperature", connect_thermometer(config.sensors, boat.water_temperature())));
  return config;
}

Result<MissionBinding> bind_to_mission(const BoatConfig& config,
                                       const pb::MissionSpec& mission_spec) {
  if (mission_spec.time_scale() != 1)
    return invalid("a real boat cannot join a mission at time scale {}", mission_spec.time_scale());
  const auto scenario =
      std::make_shared<const Scenario>(FLOTILLA_TRY(from_mission_spec(mission_spec)));
  const WaterSpec& spec = scenario->water().spec();
  if (!spec.origin) return invalid("the mission's map has no georeference; GPS cannot steer by it");
  // A corner counts as reached from this far away, so a boat cuts it by as much.
  const double least_margin_m = config.file.autopilot().arrival_radius_m() + 1;
  if (spec.shore_margin_m < least_margin_m) {
    return invalid(
        "the mission's map.shore_margin_m is {:g}; raise it to {:g} or more, or lower "
        "autopilot.arrival_radius_m",
        spec.shore_margin_m, least_margin_m);
  }

  const pb::BoatFile& own = config.file;
  const pb::FleetSettings& fleet = scenario->mission.fleet();
  pb::BoatSettings boat = with_fleet_defaults(boat_settings(scenario->mission, own.name()), fleet);
  if (own.has_range_m()) boat.set_range_m(own.range_m());
  if (own.has_speed_mps()) boat.set_speed_mps(own.speed_mps());
  if (own.has_home()) *boat.mutable_launch() = own.home();
  if (own.autopilot().dead_reckoning()) {
    const mavlink::RangeGauge gauge({boat.range_m(), own.battery()});
    FLOTILLA_TRY(check_dead_reckoning(mission_spec, gauge.full_m()));
  }

  MissionBinding binding{scenario,
                         &scenario->workspace_of(own.name()),
                         *spec.origin,
                         boat.speed_mps(),
                         {boat.range_m(), own.battery()}};
  binding.current_mps = scenario->geography.drift->max_mps();
  if (boat.has_launch())
    binding.home = FLOTILLA_TRY(in_context("home", locate(boat.launch(), *binding.workspace)));
  if (!own.autopilot().simulator()) FLOTILLA_TRY(match_sensors(config, binding));
  return binding;
}

std::uint64_t measured_by(const pb::SensorSettings& sensor, const pb::Mission& mission) {
  std::uint64_t mask = 0;
  for (const auto& value : sensor.values())
    mask |= parameter_mask(mission, {value.parameter()}).value_or(0);
  return mask;
}

Result<Point> find_home(const MissionBinding& binding, const mavlink::Autopilot& autopilot) {
  FLOTILLA_TRY(autopilot.link());
  const LonLat fix = FLOTILLA_TRY(autopilot.telemetry().fix());
  const Workspace& water = *binding.workspace;
  const Point place = to_local(binding.origin, fix);
  if (!water.contains(place) || water.clearance_m(place) < 0)
    return failed("the boat is not on the mission's open water; launch it, or correct the map");
  const Point given = binding.home.value_or(place);
  const Point home = water.nearest_navigable(given, water.part_of(given));
  if (!water.route(place, home)) return failed("no way by water leads to `home`; correct it");
  return home;
}

pb::SpecRequest real_boat_request() {
  pb::SpecRequest request;
  request.set_real(true);
  return request;
}

void pause_briefly() { std::this_thread::sleep_for(std::chrono::milliseconds(50)); }

}  // namespace flotilla
