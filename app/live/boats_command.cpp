#include <unistd.h>

#include "actors/boat/sensing/sensor_driver.hpp"
#include "app/command.hpp"
#include "app/live/simulation/boat_launcher.hpp"
#include "app/shell/log.hpp"
#include "core/quantile.hpp"
#include "drivers/storage/files.hpp"
#include "drivers/storage/spec_cache.hpp"
#include "drivers/zmq/zmq_transport.hpp"
#include "messages/mission/fleet_boats.hpp"
#include "messages/wire/wire.hpp"

namespace flotilla {
namespace {

namespace fs = std::filesystem;

/// The same for one folder on one machine, so that boats keep their names when it is wiped.
Result<std::string> name_prefix(const Arguments& arguments, const fs::path& folder) {
  if (arguments.has("--name")) return arguments.text("--name");
  std::array<char, 256> machine{};
  gethostname(machine.data(), machine.size() - 1);
  const std::uint64_t hash =
      Rng(0).fork(machine.data()).fork(fs::weakly_canonical(fs::absolute(folder)).string())();
  const std::string owner =
      arguments.has("--key") ? FLOTILLA_TRY(read_key_file(arguments.text("--key"))).name : "sim";
  return fmt::format("{}-{:05x}", owner, hash >> 44);
}

/// Even a refusal of it shows that a coordinator is there.
pb::Envelope status_request() {
  pb::Envelope request = envelope("", kCoordinator);
  request.mutable_command()->set_id(entropy());
  return request;
}

/// The coordinator's, or the one that the folder keeps if there is no answer. They must agree.
Result<pb::MissionSpec> current_spec(LiveProcess& process, const pb::SpecRequest& request,
                                     const fs::path& folder) {
  const SpecCache cache(folder);
  const std::optional<pb::MissionSpec> cached = FLOTILLA_TRY(cache.current());
  pb::MissionSpec spec = FLOTILLA_TRY(process.fetch_mission_spec(kCoordinator, request, cached));
  if (cached && cached->mission_id() != spec.mission_id()) {
    return invalid(
        "{} holds boats of mission {}, and the coordinator runs mission {}; use a new folder",
        folder.string(), cached->mission_id(), spec.mission_id());
  }
  FLOTILLA_TRY(cache.make_current(spec));
  return spec;
}

void log_waits(const std::vector<double>& waits_s) {
  if (waits_s.empty()) return;
  log_info(fmt::format(
      "The boats waited for {} tasks: {:.3f} s at the median, {:.3f} s at the 99th percentile",
      waits_s.size(), median(waits_s), quantile(waits_s, 0.99)));
}

Result<> run_boats(const Arguments& arguments) {
  const fs::path folder = arguments.text("--state");
  const std::size_t count = FLOTILLA_TRY(arguments.integer("--count", 1, 1, 20'000));
  const std::string prefix = FLOTILLA_TRY(name_prefix(arguments, folder));
  FLOTILLA_TRY(in_context("--name", validate_boat_name(fmt::format("{}-{}", prefix, count))));
  std::shared_ptr<void> lock;
  LiveProcess process(catch_interrupts());
  FLOTILLA_TRY(process.connect(arguments.text("--connect"), arguments.text("--key")));
  if (arguments.has("--sensors-at")) {
    process.router().add_listener(FLOTILLA_TRY(listen_on(arguments.text("--sensors-at"), {})),
                                  SensorDriver::may_send);
  }
  lock = FLOTILLA_TRY(lock_folder(folder));

  const fs::path done_marker = folder / "done";
  if (fs::exists(done_marker) && !process.rpc().ask(status_request(), 2)) {
    fmt::print("The boats in {} are done, and no coordinator answers.\n", folder.string());
    return {};
  }
  fs::remove(done_marker);

  // Every boat with a journal here comes back, whatever the count: it may hold unsent samples.
  std::vector<std::string> names = FLOTILLA_TRY(BoatLauncher::stored_boats(folder));
  const std::size_t resumed = names.size();
  for (int number = 1; names.size() < count; ++number) {
    const std::string name = fmt::format("{}-{}", prefix, number);
    if (!std::binary_search(names.begin(), names.begin() + resumed, name)) names.push_back(name);
  }
  pb::SpecRequest request;
  request.set_boats(names.size() - resumed);
  const pb::MissionSpec mission_spec = FLOTILLA_TRY(current_spec(process, request, folder));
  const auto scenario =
      std::make_shared<const Scenario>(FLOTILLA_TRY(from_mission_spec(mission_spec)));
  BoatLauncher& launcher = process.keep(
      std::make_shared<BoatLauncher>(process, scenario, folder, !arguments.has("--sensors-at")));
  launcher.open_world(mission_spec.mission_time_s(), mission_spec.time_scale());
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::size_t slot = mission_spec.first_launch_slot() + std::max(i, resumed) - resumed;
    FLOTILLA_TRY(launcher.launch(boat_settings(scenario->mission, names[i]), slot));
  }
  log_info(fmt::format("In mission {}: {}{}", scenario->id, names.front(),
                       names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : ""));

  FLOTILLA_TRY(process.run([&] {
    if (const auto outcome = launcher.outcome()) process.end(*outcome);
  }));
  log_waits(launcher.waits_s());
  if (!launcher.all_ended()) {
    fmt::print("{}. The same command resumes these boats.\n",
               process.outcome() ? "Every boat that is not done is down for good" : "Stopped");
    return {};
  }
  fmt::print("The boats are done.\n");
  return replace_file(done_marker, "");
}

const CommandRegistry::Add kBoats(
    {.name = "boats",
     .summary = "Run simulated boats that join a live mission",
     .flags = {{"--connect", "URL", "The coordinator's --listen address; with a standby, URL,URL",
                true},
               {"--count", "N", "How many boats (default 1)"},
               {"--state", "DIR", "For their journals; the same folder resumes the same boats",
                true},
               {"--name", "PREFIX", "They are named PREFIX-1, PREFIX-2 and so on"},
               {"--key", "FILE", "From `flotilla keygen`; needed beyond loopback"},
               {"--sensors-at", "URL", "Carry no sensors, and let `flotilla sensor` attach here"}},
     .examples =
         "  flotilla boats --connect tcp://127.0.0.1:7600 --count 3 --name north --state out/north",
     .run = run_boats});

}  // namespace
}  // namespace flotilla
