#include "actors/coordinator/planning_setup.hpp"
#include "app/config/earlier_samples.hpp"
#include "app/config/mission_flags.hpp"
#include "app/config/mission_folder.hpp"
#include "app/config/prepare_scenario.hpp"
#include "app/live/boat_launcher.hpp"
#include "app/live/resume_mission.hpp"
#include "app/live/serve_extension.hpp"
#include "app/outputs/mission_outputs.hpp"
#include "app/shell/log.hpp"
#include "app/shell/progress.hpp"
#include "drivers/storage/files.hpp"
#include "drivers/storage/mission_database.hpp"
#include "drivers/zmq/zmq_transport.hpp"
#include "messages/faults.hpp"
#include "planners/registry.hpp"
#include "sim/simulated_coordinator.hpp"
#include "sim/world/simulated_stations.hpp"

namespace flotilla {
namespace {

namespace fs = std::filesystem;

Result<Scenario> new_scenario(pb::Mission asked, const std::string& file, const Clock& clock) {
  asked.mutable_fleet()->set_boats(asked.fleet().has_boats() ? asked.fleet().boats() : 0);
  Scenario scenario = FLOTILLA_TRY(load_scenario(asked, file));
  scenario.id = fmt::format("{:016x}", entropy());
  scenario.started_utc_s = clock.utc_s();
  return scenario;
}

Result<pb::Mission> asked_mission(const Arguments& arguments) {
  pb::Mission asked = FLOTILLA_TRY(read_mission(arguments));
  // The file that rehearsed a survey must not put simulated boats into the real one.
  Arguments flags_only = arguments;
  flags_only.given.erase("MISSION");
  if (asked.fleet().has_boats() && !FLOTILLA_TRY(read_mission(flags_only)).fleet().has_boats()) {
    fmt::print("The file's fleet.boats is not used here. --boats N hosts simulated boats.\n");
    asked.mutable_fleet()->clear_boats();
  }
  return asked;
}

Result<pb::MissionState> stored_state(Store& store, double time_scale) {
  const pb::Record record = FLOTILLA_TRY(store.read());
  for (const pb::Member& boat : record.members()) {
    if (boat.report().real() && time_scale != 1)
      return invalid("--time-scale must be 1: '{}' is a real boat", boat.name());
  }
  return record.state();
}

/// The boats that the mission names, and those that an operator added before a restart.
Result<std::vector<pb::BoatSettings>> boats_to_host(const fs::path& folder,
                                                    const pb::Mission& mission) {
  std::vector<pb::BoatSettings> boats = hosted_boats(mission);
  for (const std::string& added : FLOTILLA_TRY(BoatLauncher::stored_boats(folder)))
    boats.push_back(boat_settings(mission, added));
  return boats;
}

/// A mission that might be real gets the bare coordinator, which no fault can touch. It still
/// passes faults on to any simulated boats that join.
Result<> start_actors(LiveProcess& process, CoordinatorSetup setup, const fs::path& folder,
                      double mission_time_s, bool simulate) {
  const pb::Mission& mission = setup.scenario->mission;
  const std::vector<pb::BoatSettings> boats =
      FLOTILLA_TRY(boats_to_host(folder / "boats", mission));
  BoatLauncher& launcher =
      process.keep(std::make_shared<BoatLauncher>(process, setup.scenario, folder / "boats", true));
  PlanningSetup planning = planning_setup(*setup.scenario);
  planning.fallback = Choice{planner_for(PlannerRole::kFallback).name};
  if (simulate || !boats.empty() || !mission.faults().empty() || *setup.time_scale != 1) {
    World& world = launcher.open_world(mission_time_s, *setup.time_scale);
    spawn(simulated_coordinator(std::move(setup), planning, world), process.router());
  } else {
    spawn(hosting_simulated_boats(std::move(setup), planning), process.router());
  }
  for (std::uint32_t slot = 0; slot < boats.size(); ++slot)
    FLOTILLA_TRY(launcher.launch(boats[slot], slot));
  launcher.accept_joins();
  return {};
}

Result<> write_results(MissionDatabase& database, const Scenario& scenario,
                       const fs::path& folder) {
  if (const Result<> folded = database.leave_wal_mode(); !folded)
    log_warning(folded.error().message +
                "; while another program has it open, copy mission.db-wal with it");
  const pb::Record record = FLOTILLA_TRY(database.read());
  fmt::print("{}", FLOTILLA_TRY(write_outputs(folder, scenario, record)));
  const auto lost = std::ranges::count(record.members(), pb::Member::LOST, &pb::Member::presence);
  if (record.state().stage() != pb::FINISHED) {
    fmt::print("The mission is not finished. The same command resumes it.\n");
  } else if (lost > 0) {
    fmt::print(
        "Boats lost: {}. `flotilla export --journal` adds any samples that they still hold.\n",
        lost);
  }
  return {};
}

Result<> serve(const Arguments& arguments) {
  const fs::path folder = arguments.text("--out");
  const double time_scale = FLOTILLA_TRY(arguments.number("--time-scale", 1, 0.01, 1e5));
  const pb::Mission asked = FLOTILLA_TRY(asked_mission(arguments));
  LiveProcess process;
  const bool resuming = fs::exists(MissionDatabase::file_in(folder));
  const auto scenario = std::make_shared<const Scenario>(FLOTILLA_TRY(
      resuming ? stored_scenario(folder, asked)
               : new_scenario(asked, arguments.text("MISSION"), process.host().clock())));

  // Whatever can be refused is settled before anything is written.
  std::shared_ptr<void> lock;
  if (resuming) lock = FLOTILLA_TRY(lock_folder(folder));
  std::optional<KeyFolder> keys;
  if (arguments.has("--keys")) keys.emplace(arguments.text("--keys"));
  const auto listener = FLOTILLA_TRY(listen_on(arguments.text("--listen"), keys));
  std::vector<std::unique_ptr<ServeExtension>> extensions;
  for (const auto& [name, entry] : ServeExtensionRegistry::all()) {
    if (auto extension = FLOTILLA_TRY(entry.open(arguments)))
      extensions.push_back(std::move(extension));
  }
  if (!resuming) {
    const pb::Record earlier = starting_readings(
        *scenario, FLOTILLA_TRY(read_earlier_tables(*scenario, print_notes_to(stdout))));
    lock = FLOTILLA_TRY(claim_mission_folder(folder, false));
    FLOTILLA_TRY(MissionDatabase::create(folder, to_mission_spec(*scenario), earlier));
  }
  const pb::MissionState state =
      FLOTILLA_TRY(stored_state(*FLOTILLA_TRY(MissionDatabase::open(folder)), time_scale));
  if (state.stage() == pb::FINISHED) {
    fmt::print("The mission in {} is finished. `flotilla export` refreshes its outputs.\n",
               folder.string());
    return {};
  }

  const auto database = FLOTILLA_TRY(MissionDatabase::open_for_writing(folder));
  log_info(fmt::format("{} mission {}, listening on {}", resuming ? "Resuming" : "Starting",
                       scenario->id, arguments.text("--listen")));
  const CoordinatorSetup setup{
      .scenario = scenario,
      .store = database,
      .clock = &process.host().clock(),
      .time_scale = std::make_shared<double>(time_scale),
      .until_home = arguments.has("--until-home"),
      .on_event = log_event,
      .on_warning = log_warning,
      .on_end = [&process](Result<> outcome) { process.end(std::move(outcome)); }};
  FLOTILLA_TRY(start_actors(process, setup, folder, state.time_s(), arguments.has("--simulate")));
  process.router().add_listener(listener, is_for_coordinator);
  for (const auto& extension : extensions)
    FLOTILLA_TRY(extension->start({scenario, folder, process.rpc()}));

  Result<> outcome = process.run();
  extensions.clear();
  FLOTILLA_TRY(write_results(*database, *scenario, folder));
  return outcome;
}

const CommandRegistry::Add kServe(
    {.name = "serve",
     .summary = "Run the live coordinator, or resume an unfinished mission",
     .flags =
         mission_flags() +
         std::vector<Flag>{
             {"--out", "DIR", "Where the mission and its outputs go", true},
             {"--listen", "URL", "Where boats and operators connect, such as tcp://127.0.0.1:7600",
              true},
             {"--keys", "DIR", "From `flotilla keygen`; needed beyond loopback"},
             {"--http", "HOST:PORT", "Serve the live map here"},
             {"--time-scale", "N", "Run the simulated world N times as fast"},
             {"--simulate", "",
              "Let faults strike the coordinator; implied by --boats, --time-scale or [[faults]]"},
             {"--until-home", "", "End once every boat is home, dropped or long lost"}},
     .examples =
         "  flotilla serve --boats 4 --time-scale 20 --listen tcp://127.0.0.1:7600 --out out/live\n"
         "  flotilla serve lake.toml --keys keys --listen 'tcp://*:7600' --until-home --out "
         "out/lake",
     .run = serve});

}  // namespace
}  // namespace flotilla
