#include <fmt/format.h>

#include <set>

#include "app/command.hpp"
#include "app/onboard/boat_config.hpp"
#include "app/shell/live_process.hpp"
#include "core/water/local_frame.hpp"
#include "drivers/storage/files.hpp"
#include "drivers/zmq/keys.hpp"
#include "messages/mission/fleet_boats.hpp"
#include "messages/wire/wire.hpp"

namespace flotilla {
namespace {

using mavlink::Telemetry;
using Finding = Result<std::string>;

class Checklist {
 public:
  void add(const std::string& item, const Finding& finding) {
    print(finding ? "ok" : "FIX", item, finding ? *finding : finding.error().message);
    to_fix_ += finding ? 0 : 1;
  }
  /// Worth knowing, but no reason to stay at the dock.
  static void note(const std::string& item, const std::string& text) { print("note", item, text); }

  [[nodiscard]] Result<> verdict() const {
    if (to_fix_ > 0) return failed("{} to fix before launch", to_fix_);
    fmt::print("Ready. Start flotilla-boat, then arm the boat and select GUIDED.\n");
    return {};
  }

 private:
  static void print(const char* mark, const std::string& item, const std::string& text) {
    fmt::print("{:<5}{:<12} {}\n", mark, item, text);
  }

  int to_fix_ = 0;
};

Result<pb::MissionSpec> reach_shore(LiveProcess& process, const pb::BoatFile& boat, double wait_s) {
  FLOTILLA_TRY(process.connect(boat.connect(), boat.key()));
  if (boat.has_key()) {
    const std::string owner = FLOTILLA_TRY(read_key_file(boat.key())).name;
    if (!key_speaks_for(owner, boat.name()))
      return failed("the key speaks only for '{0}' or '{0}-...'; correct `name` or `key`", owner);
  }
  return process.fetch_mission_spec(kCoordinator, real_boat_request(), {}, {}, wait_s);
}

/// Listens until the autopilot has told all that it will, and each sensor has an outcome.
std::vector<Result<Readings>> listen_to_devices(const BoatConfig& config, double wait_s) {
  // Long enough for signing, or a second vehicle or station, to show.
  constexpr double kLeastS = 4;
  const Interrupted interrupted = catch_interrupts();
  mavlink::Autopilot& autopilot = *config.autopilot;
  const Telemetry& telemetry = autopilot.telemetry();
  const auto listen_until = [&](const auto& done) {
    for (autopilot.listen(); !done() && !interrupted(); autopilot.listen()) pause_briefly();
  };
  listen_until([&, started_s = autopilot.monotonic_s()] {
    const double spent_s = autopilot.monotonic_s() - started_s;
    const bool told_all =
        !autopilot.has_port() || (telemetry.fix() && telemetry.parameters().are_told());
    return spent_s > wait_s || (spent_s > kLeastS && told_all);
  });

  std::vector<Result<Readings>> outcomes(config.sensors.size(), failed("interrupted"));
  std::set<std::size_t> measuring;
  for (const auto& sensor : config.sensors) {
    sensor->start({});
    measuring.insert(measuring.size());
  }
  listen_until([&] {
    std::erase_if(measuring, [&](std::size_t i) {
      const auto outcome = config.sensors[i]->poll();
      if (outcome) outcomes[i] = *outcome;
      return outcome.has_value();
    });
    return measuring.empty();
  });
  return outcomes;
}

Finding gps_finding(const Telemetry& telemetry, bool dead_reckoning) {
  const LonLat fix = FLOTILLA_TRY(telemetry.fix());
  if (dead_reckoning)
    return fmt::format("[{:.6f}, {:.6f}], by dead reckoning; see that it is there", fix.lon,
                       fix.lat);
  return fmt::format("[{:.6f}, {:.6f}], from {} satellites", fix.lon, fix.lat,
                     telemetry.gps().satellites_visible);
}

Finding arrival_finding(const mavlink::Autopilot& autopilot) {
  FLOTILLA_TRY(autopilot.telemetry().parameters().guidance());
  const double ours_m = autopilot.settings().arrival_radius_m();
  const auto theirs_m = autopilot.telemetry().parameters().find("WP_RADIUS");
  if (!theirs_m) return failed("the autopilot has not told WP_RADIUS; check the line to it");
  if (*theirs_m >= ours_m) {
    return failed("the boat would stop short; set WP_RADIUS, now {:g}, below {:g}", *theirs_m,
                  ours_m);
  }
  return fmt::format("within {:g} m of a goal", ours_m);
}

void check_failsafes(const mavlink::Autopilot& autopilot, Checklist& list) {
  const mavlink::Parameters& parameters = autopilot.telemetry().parameters();
  if (const auto failsafe = autopilot.telemetry().failsafe();
      failsafe || autopilot.settings().require_failsafe()) {
    list.add("failsafe", failsafe.map([] { return "it stops the boat if this program dies"; }));
  } else if (const Result<> action = parameters.failsafe_action(); !action) {
    list.add("failsafe", tl::unexpected(action.error()));
  } else {
    Checklist::note("failsafe",
                    "it does not watch this program; if that dies, the boat keeps station at its "
                    "last goal, a few seconds ahead");
  }
  if (parameters.failsafe_drifts()) {
    Checklist::note("failsafe",
                    "it may leave the boat drifting; FS_ACTION 6 (Loiter) keeps station, where the "
                    "firmware has it");
  }
  if (parameters.find("FS_EKF_ACTION") == 1) {
    Checklist::note("failsafe",
                    "a few seconds without GPS leave the boat drifting in HOLD until someone "
                    "selects GUIDED; with FS_EKF_ACTION 2 it carries on by itself");
  }
}

/// How far the boat may have to go from where it is.
double reach_m(const MissionBinding& binding, LonLat fix) {
  const Point place = to_local(binding.origin, fix);
  const Workspace& water = *binding.workspace;
  double farthest_m = 0;
  for (const Point corner : water.navigable_parts()[water.part_of(place)].outer)
    farthest_m = std::max(farthest_m, distance_m(place, corner));
  return std::min(farthest_m + water.margin_m(), binding.range.budget_m);
}

void check_room(const mavlink::Autopilot& autopilot, const MissionBinding& binding,
                Checklist& list) {
  const mavlink::Parameters& parameters = autopilot.telemetry().parameters();
  const double margin_m = binding.workspace->margin_m();
  list.add(
      "margin",
      parameters.margin_m(autopilot.settings(), {binding.speed_mps, binding.current_mps, margin_m})
          .map([&](double least_m) {
            return fmt::format("{:g} m, of which the boat needs {:g} m at {:g} m/s", margin_m,
                               least_m, binding.speed_mps);
          }));
  const auto fix = autopilot.telemetry().fix();
  if (!fix || parameters.find("FENCE_ENABLE").value_or(0) == 0) return;
  list.add("fence", parameters.fence(reach_m(binding, *fix)).map([] {
    return "a breach stops the boat; see that any polygon takes in all the mission's water";
  }));
}

void check_autopilot(const mavlink::Autopilot& autopilot, Checklist& list) {
  const Telemetry& telemetry = autopilot.telemetry();
  list.add("gps", gps_finding(telemetry, autopilot.settings().dead_reckoning()));
  if (autopilot.settings().simulator())
    list.add("simulator",
             telemetry.true_position().map([](LonLat) { return "its readings are made up"; }));
  check_failsafes(autopilot, list);
  list.add("arrival", arrival_finding(autopilot));
  if (telemetry.control())
    Checklist::note("mode", "it is armed and in GUIDED, so it leaves as soon as it has orders");
  if (!telemetry.utc_offset_s())
    Checklist::note("time", "no GPS time yet; until then samples carry this computer's time");
}

void check_battery(const Telemetry& telemetry, const MissionBinding& binding, Checklist& list) {
  constexpr double kLeastShare = 0.5;
  const mavlink::BatteryReport battery = telemetry.battery();
  mavlink::RangeGauge gauge(binding.range);
  gauge.update({.battery = battery});
  const bool has_scale = binding.range.battery.has_empty_v();
  if (!battery.share && !(battery.volts && has_scale)) {
    const mavlink::Parameters& parameters = telemetry.parameters();
    const bool lacks_capacity =
        parameters.find("BATT_MONITOR") != 0 && parameters.find("BATT_CAPACITY") == 0;
    Checklist::note(
        "battery", fmt::format("its use is not measured, so only distance limits the boat; set {}, "
                               "or battery.empty_v and battery.full_v",
                               lacks_capacity ? "BATT_CAPACITY, which is 0" : "BATT_MONITOR"));
  }
  if (!battery.share && !battery.volts) return;
  const auto pack =
      battery.volts && !has_scale ? mavlink::estimate_pack(*battery.volts) : std::nullopt;
  const std::string guess = pack
                                ? fmt::format(
                                      " (as {} lithium-ion cells at {:.0f}%; for another kind give "
                                      "battery.empty_v and battery.full_v)",
                                      pack->cells, 100 * pack->share)
                                : "";
  const std::string text =
      fmt::format("{}{}good for {:.0f} m of {:.0f} m",
                  battery.share ? fmt::format("{:.0f}%, ", 100 * *battery.share) : "",
                  battery.volts ? fmt::format("{:.1f} V, ", *battery.volts) : "", gauge.left_m(),
                  gauge.full_m());
  const bool enough = gauge.left_m() >= kLeastShare * gauge.full_m();
  list.add("battery", enough ? Finding(text + guess) : failed("{}{}; charge it", text, guess));
}

void check_sensor(const RealSensor& sensor, const Result<Readings>& outcome,
                  const Result<MissionBinding>& binding, Checklist& list) {
  const pb::SensorSettings& settings = sensor.settings();
  if (!outcome) return list.add(settings.name(), tl::unexpected(outcome.error()));
  for (int i = 0; i < settings.values_size(); ++i) {
    const std::string& parameter = settings.values(i).parameter();
    const auto found = outcome->find(parameter);
    list.add(settings.name(), found == outcome->end()
                                  ? failed("{}", sensor.why_missing(i))
                                  : Finding(fmt::format("{} = {:g}", parameter, found->second)));
    if (binding && !parameter_mask(binding->scenario->mission, {parameter}))
      Checklist::note(settings.name(), "the mission has no '" + parameter + "', so it is not kept");
  }
}

Result<> check_boat(const Arguments& arguments) {
  const double wait_s = FLOTILLA_TRY(arguments.number("--wait-s", 8, 1, 600));
  LiveProcess process(catch_interrupts());
  const std::string path = arguments.text("BOAT");
  const pb::BoatFile file = FLOTILLA_TRY(read_boat_file(path));
  const BoatConfig config =
      FLOTILLA_TRY(in_context(path, open_devices(file, process.host().clock())));
  // A running flotilla-boat must keep its ports to itself.
  const auto lock = FLOTILLA_TRY(lock_folder(config.file.state()));
  mavlink::Autopilot& autopilot = *config.autopilot;
  autopilot.on_warning([](const std::string& text) { Checklist::note("autopilot", text); });

  Checklist list;
  const auto mission_spec = reach_shore(process, config.file, wait_s);
  list.add("shore",
           mission_spec.map([&](const auto&) { return config.file.connect() + " answers"; }));
  const auto binding =
      mission_spec.and_then([&](const auto& given) { return bind_to_mission(config, given); });
  if (mission_spec)
    list.add("mission", binding.map([](const auto& own) { return own.scenario->id; }));

  const std::vector<Result<Readings>> outcomes = listen_to_devices(config, wait_s);
  list.add("autopilot", autopilot.link().map([&] {
    return fmt::format("ArduPilot Rover, system {}", autopilot.settings().system_id());
  }));
  if (autopilot.link()) check_autopilot(autopilot, list);
  if (autopilot.link() && binding) {
    check_room(autopilot, *binding, list);
    check_battery(autopilot.telemetry(), *binding, list);
  }
  if (autopilot.telemetry().fix() && binding) {
    list.add("home", find_home(*binding, autopilot).map([&](Point home) {
      const LonLat place = to_lon_lat(binding->origin, home);
      return fmt::format("[{:.6f}, {:.6f}], on the water", place.lon, place.lat);
    }));
  }
  for (std::size_t i = 0; i < outcomes.size(); ++i)
    check_sensor(*config.sensors[i], outcomes[i], binding, list);
  if (!config.thermometer && std::ranges::any_of(config.sensors, &RealSensor::needs_temperature)) {
    Checklist::note("ezo",
                    "with no `water_temperature`, oxygen is read as at 20 °C, and conductivity and "
                    "pH as at 25 °C");
  }
  return list.verdict();
}

const CommandRegistry::Add kCheck(
    {.name = "check",
     .summary = "Check the links, GPS, failsafe, battery and sensors at the dock; it moves nothing",
     .flags = {{"BOAT", "FILE", "The boat's settings, as in examples/boat.toml", true},
               {"--wait-s", "S", "How long to wait for the shore, and for GPS (default 8)"}},
     .examples = "  flotilla-boat check /etc/flotilla/boat.toml",
     .run = check_boat});

}  // namespace
}  // namespace flotilla
