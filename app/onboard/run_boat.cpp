#include "app/onboard/run_boat.hpp"

#include "app/onboard/boat_folder.hpp"
#include "app/shell/log.hpp"
#include "drivers/mavlink/rover.hpp"
#include "drivers/storage/files.hpp"
#include "messages/convert/convert.hpp"
#include "messages/wire/wire.hpp"

namespace flotilla {
namespace {

namespace fs = std::filesystem;

/// The coordinator's mission, or if it cannot be reached the one that the boat was last in, so that
/// a boat that restarts out of range still finds its way home.
Result<pb::MissionSpec> current_mission_spec(LiveProcess& process, const BoatFolder& folder,
                                             const pb::SpecRequest& request) {
  const std::optional<pb::MissionSpec> last = FLOTILLA_TRY(folder.mission());
  pb::MissionSpec spec = FLOTILLA_TRY(
      process.fetch_mission_spec(kCoordinator, request, last, folder.partial_mission_file()));
  FLOTILLA_TRY(folder.enter_mission(spec));
  return spec;
}

/// A boat that changes mission out on the water keeps its home, unless its settings give one.
Result<> keep_earlier_home(MissionBinding& binding, const BoatFolder& folder) {
  const std::optional<pb::Place> earlier = FLOTILLA_TRY(folder.earlier_home());
  if (binding.home || !earlier) return {};
  const Result<Point> home = locate(*earlier, binding.scenario->water());
  if (!home) return {};  // This is another lake.
  binding.home = *home;
  log_warning(fmt::format(
      "the boat was not home when its last mission ended, so its home stays at [{:.6f}, {:.6f}]; "
      "if it was launched elsewhere since, give `home` in its settings",
      earlier->x(), earlier->y()));
  return {};
}

Result<Point> await_launch(const MissionBinding& binding, mavlink::Autopilot& autopilot,
                           const Platform& platform, const Interrupted& interrupted) {
  for (std::string told; !interrupted(); pause_briefly()) {
    autopilot.listen();
    const Result<Point> home = find_home(binding, autopilot).and_then([&](Point found) {
      return platform.readiness(autopilot).map([found] { return found; });
    });
    if (home) return home;
    if (std::exchange(told, home.error().message) != told) log_info("Waiting: " + told);
  }
  return failed("interrupted before the boat was afloat");
}

/// Carries on from the journal if there is one. Otherwise it waits for the boat to be afloat.
Result<mavlink::Rover::Setup> rover_setup(const BoatConfig& config, const MissionBinding& binding,
                                          const JournalContents& past, const Platform& platform,
                                          const Interrupted& interrupted) {
  const Point home =
      past.header ? from_message(past.header->home())
                  : FLOTILLA_TRY(await_launch(binding, *config.autopilot, platform, interrupted));
  // The crew brings the boat in across the margin to change its battery.
  const double home_radius_m = 3 * binding.scenario->water().spec().shore_margin_m;
  mavlink::Rover::Setup setup{binding.workspace, binding.origin,      home,         home_radius_m,
                              binding.speed_mps, binding.current_mps, binding.range};
  for (const pb::Entry& entry : past.entries) {
    if (entry.has_track()) setup.range.resume_at_m = entry.track().range_left_m();
  }
  setup.on_change = [](const std::string& reason) {
    reason.empty() ? log_info("The boat is ours to steer.")
                   : log_warning("Not steering: " + reason);
  };
  return setup;
}

Platform::BoatActor boat_actor(const std::string& mission, const std::string& name, Point home) {
  const pb::JournalHeader header = new_journal_header(mission, name, home, entropy());
  return [header](BoatSetup setup, const std::shared_ptr<LogFile>& journal) {
    const auto make = [=]() mutable -> Result<std::unique_ptr<Machine>> {
      setup.incarnation = entropy();
      return std::make_unique<Boat>(setup, FLOTILLA_TRY(Journal::open(journal, header)));
    };
    return ActorSpec{header.boat(), make};
  };
}

/// A thermometer that the mission has no use for has no actor, yet others need its readings.
std::function<void()> spare_thermometer(const BoatConfig& config, const MissionBinding& binding) {
  const std::shared_ptr<RealSensor>& thermometer = config.thermometer;
  if (!thermometer || binding.parameters.contains(thermometer->settings().name())) return {};
  thermometer->start({});
  return [thermometer] {
    if (thermometer->poll()) thermometer->start({});
  };
}

/// The autopilot would hold to its last goal until its failsafe trips.
void stop_before_leaving(mavlink::Rover& rover, const Clock& clock) {
  constexpr double kPatienceS = 2;
  rover.halt();
  for (const double until_s = clock.monotonic_s() + kPatienceS;
       !rover.has_stopped() && clock.monotonic_s() < until_s; pause_briefly()) {
    rover.state();
  }
}

}  // namespace

Result<> run_boat(const pb::BoatFile& file, const fs::path& path, Platform& platform) {
  LiveProcess process(catch_interrupts());
  const Clock& clock = process.host().clock();
  const BoatConfig& config = process.keep(
      std::make_shared<BoatConfig>(FLOTILLA_TRY(in_context(path, open_devices(file, clock)))));
  const std::string& name = config.file.name();
  const BoatFolder folder(config.file.state());
  FLOTILLA_TRY(process.connect(config.file.connect(), config.file.key()));
  const auto lock = FLOTILLA_TRY(lock_folder(config.file.state()));
  config.autopilot->on_warning([](const auto& text) { log_warning("Autopilot: " + text); });

  const pb::MissionSpec mission_spec =
      FLOTILLA_TRY(current_mission_spec(process, folder, platform.spec_request()));
  const MissionClock mission_clock{clock.monotonic_s(), mission_spec.mission_time_s()};
  MissionBinding binding = FLOTILLA_TRY(bind_to_mission(config, mission_spec));
  const std::string& mission = mission_spec.mission_id();
  const fs::path journal = folder.journal_file(mission);
  const JournalContents past = FLOTILLA_TRY(folder.journal(mission));
  if (!past.header) FLOTILLA_TRY(keep_earlier_home(binding, folder));
  const mavlink::Rover::Setup hull =
      FLOTILLA_TRY(rover_setup(config, binding, past, platform, process.interrupted));
  const auto rover = std::make_shared<mavlink::Rover>(hull, *config.autopilot);
  log_info(fmt::format("Boat '{}' is in mission {}", name, mission));
  FLOTILLA_TRY(
      platform.launch({process, config, binding, open_log_file(journal)},
                      {.scenario = binding.scenario,
                       .vehicle = rover,
                       .full_range_m = rover->full_range_m(),
                       .speed_mps = binding.speed_mps,
                       .clock = mission_clock,
                       .on_end = [&process](Result<> outcome) { process.end(std::move(outcome)); },
                       .on_refusal = log_warning},
                      boat_actor(mission, name, hull.home)));

  const Result<> outcome = process.run(spare_thermometer(config, binding));
  stop_before_leaving(*rover, clock);
  FLOTILLA_TRY(outcome);
  const bool done = process.outcome().has_value();
  if (done) FLOTILLA_TRY(folder.leave_mission());
  const auto samples =
      std::ranges::count_if(FLOTILLA_TRY(folder.journal(mission)).entries, &pb::Entry::has_sample);
  fmt::print("The boat {}, with {} samples in {}\n",
             done ? "is done" : "is stopped until the same command resumes it", samples,
             journal.string());
  return {};
}

}  // namespace flotilla
