#include "actors/boat/sensing/sensor_driver.hpp"
#include "app/command.hpp"
#include "app/shell/live_process.hpp"
#include "messages/wire/validate.hpp"
#include "sim/world/simulated_sensor.hpp"

namespace flotilla {
namespace {

Result<> run_sensor(const Arguments& arguments) {
  const std::string boat = arguments.text("--boat");
  const std::string name = arguments.text("--name", "sensor");
  FLOTILLA_TRY(in_context("--name", validate_name(name)));
  LiveProcess process(catch_interrupts());
  FLOTILLA_TRY(process.connect(arguments.text("--connect"), ""));
  const auto scenario = std::make_shared<const Scenario>(
      FLOTILLA_TRY(process.fetch_mission_spec(boat, {}).and_then(from_mission_spec)));
  const std::uint64_t parameters =
      FLOTILLA_TRY(parameter_mask(scenario->mission, arguments.list("--parameter")));

  World& world = process.keep(
      std::make_shared<World>(scenario, process.host().clock(), MissionClock{}, false));
  // Scheduled faults are for a boat's own sensor. This one's come from outside, as signals.
  const auto no_faults = std::make_shared<FaultInjector>(world, std::nullopt);
  const auto sensor = std::make_shared<SimulatedSensor>(parameters, no_faults, Rng(entropy()));
  process.router().spawn(SensorDriver::actor({boat, name, scenario, parameters}, sensor));
  fmt::print("Sensor '{}' is attached to boat '{}'\n", name, boat);
  return process.run();
}

const CommandRegistry::Add kSensor(
    {.name = "sensor",
     .summary = "Run one simulated sensor driver in its own process",
     .flags = {{"--connect", "URL", "The --sensors-at address of its boat's process", true},
               {"--boat", "NAME", "Its boat", true},
               {"--name", "NAME", "To tell a boat's drivers apart"},
               {.name = "--parameter",
                .value = "NAME",
                .help = "What it measures (default: all)",
                .repeats = true}},
     .examples = "  flotilla boats --connect tcp://127.0.0.1:7600 --name west --state out/west "
                 "--sensors-at tcp://127.0.0.1:7601\n"
                 "  flotilla sensor --connect tcp://127.0.0.1:7601 --boat west-1",
     .run = run_sensor});

}  // namespace
}  // namespace flotilla
