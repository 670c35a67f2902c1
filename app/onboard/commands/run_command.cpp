#include <unistd.h>

#include "actors/boat/sensing/sensor_driver.hpp"
#include "app/command.hpp"
#include "app/onboard/run_boat.hpp"

namespace flotilla {
namespace {

namespace fs = std::filesystem;

class RealPlatform final : public Platform {
 public:
  [[nodiscard]] pb::SpecRequest spec_request() const override { return real_boat_request(); }
  [[nodiscard]] Result<> readiness(const mavlink::Autopilot& /*autopilot*/) const override {
    return {};
  }

  Result<> launch(const Launch& launch, BoatSetup setup, const BoatActor& actor) override {
    const auto& [process, config, binding, journal] = launch;
    for (const auto& sensor : config.sensors) {
      const auto parameters = binding.parameters.find(sensor->settings().name());
      if (parameters == binding.parameters.end()) continue;
      ActorSpec driver =
          SensorDriver::actor({config.file.name(), parameters->first, binding.scenario}, sensor);
      setup.sensors[driver.address] = parameters->second;
      process.router().spawn(std::move(driver));
    }
    setup.utc = config.autopilot.get();
    process.router().spawn(actor(std::move(setup), journal));
    return {};
  }
};

/// This program holds no simulator, so it gives way to the `flotilla` beside it, or on the path.
Result<> hand_over_to_rehearsal(const std::string& file) {
  std::error_code unknown;
  const fs::path beside = fs::read_symlink("/proc/self/exe", unknown).replace_filename("flotilla");
  for (const char* program : {beside.c_str(), "flotilla"})
    execlp(program, program, "rehearse", file.c_str(), nullptr);
  return invalid("{}: autopilot.simulator needs the `flotilla` program, which is not installed",
                 file);
}

Result<> run(const Arguments& arguments) {
  const std::string path = arguments.text("BOAT");
  const pb::BoatFile file = FLOTILLA_TRY(read_boat_file(path));
  if (file.autopilot().simulator()) return hand_over_to_rehearsal(path);
  RealPlatform platform;
  return run_boat(file, path, platform);
}

const CommandRegistry::Add kRun(
    {.name = "run",
     .summary = "Join the mission and work until it is over; the word `run` may be left out",
     .flags = {{"BOAT", "FILE", "The boat's settings, as in examples/boat.toml", true}},
     .examples = "  flotilla-boat /etc/flotilla/boat.toml",
     .run = run});

}  // namespace
}  // namespace flotilla
