#include "actors/boat/sensing/sensor_driver.hpp"
#include "app/command.hpp"
#include "app/onboard/run_boat.hpp"
#include "app/rehearse/simulator_vehicle.hpp"
#include "sim/faults/faulty_disk.hpp"
#include "sim/faults/faulty_process.hpp"
#include "sim/world/simulated_sensor.hpp"

namespace flotilla {
namespace {

/// Those that its sensors would measure, or all if its file names none.
Result<std::uint64_t> measured_parameters(const pb::BoatFile& boat, const pb::Mission& mission) {
  if (boat.sensors().empty()) return parameter_mask(mission, {});
  std::uint64_t mask = 0;
  for (const pb::SensorSettings& sensor : boat.sensors()) mask |= measured_by(sensor, mission);
  if (mask == 0) return invalid("no sensor's `parameter` is among those that the mission maps");
  return mask;
}

class SimulatedPlatform final : public Platform {
 public:
  [[nodiscard]] pb::SpecRequest spec_request() const override { return {}; }

  /// The coordinator waits only briefly for a simulated boat that cannot work.
  [[nodiscard]] Result<> readiness(const mavlink::Autopilot& autopilot) const override {
    FLOTILLA_TRY(autopilot.telemetry().true_position());
    return autopilot.telemetry().control();
  }

  Result<> launch(const Launch& launch, BoatSetup setup, const BoatActor& actor) override {
    const auto& [process, config, binding, file] = launch;
    const std::string& name = config.file.name();
    const std::uint64_t parameters =
        FLOTILLA_TRY(measured_parameters(config.file, binding.scenario->mission));
    World& world = process.keep(
        std::make_shared<World>(binding.scenario, process.host().clock(), setup.clock, true));
    const auto injector = std::make_shared<FaultInjector>(world, name);
    const auto journal =
        std::make_shared<FaultyFile>(file, FLOTILLA_TRY(file->read()).size(), injector);

    const auto sensor = std::make_shared<SimulatedSensor>(parameters, injector, Rng(entropy()));
    ActorSpec driver = SensorDriver::actor({name, "sensor", binding.scenario}, sensor);
    setup.sensors[driver.address] = parameters;
    process.router().spawn(with_faults(std::move(driver), injector, {.is_sensor = true}));

    setup.vehicle = std::make_shared<SimulatorVehicle>(setup.vehicle, *config.autopilot,
                                                       binding.origin, injector);
    setup.simulated = true;
    setup.leaving = [injector] { return injector->active(pb::Fault::LEAVE).has_value(); };
    const auto on_crash = [journal](pb::Fault::Kind kind) { journal->apply_crash(kind); };
    process.router().spawn(
        with_faults(actor(std::move(setup), journal), injector, {.on_crash = on_crash}));
    return {};
  }
};

Result<> rehearse(const Arguments& arguments) {
  const std::string path = arguments.text("BOAT");
  pb::BoatFile file = FLOTILLA_TRY(read_boat_file(path));
  file.mutable_autopilot()->set_simulator(true);
  SimulatedPlatform platform;
  return run_boat(file, path, platform);
}

const CommandRegistry::Add kRehearse(
    {.name = "rehearse",
     .summary = "Run a boat on ArduPilot's simulator, with simulated sensors and faults",
     .flags = {{"BOAT", "FILE", "The boat's settings, as for flotilla-boat", true}},
     .examples = "  flotilla rehearse boat.toml",
     .run = rehearse});

}  // namespace
}  // namespace flotilla
