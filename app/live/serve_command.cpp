#include <google/protobuf/util/message_differencer.h>

#include "app/config/earlier_samples.hpp"
#include "app/config/mission_flags.hpp"
#include "app/config/mission_folder.hpp"
#include "app/config/prepare_scenario.hpp"
#include "app/live/boat_launcher.hpp"
#include "app/live/serve_extension.hpp"
#include "app/outputs/mission_outputs.hpp"
#include "drivers/storage/files.hpp"
#include "drivers/storage/mission_database.hpp"
#include "drivers/zmq/zmq_transport.hpp"
#include "messages/faults.hpp"
#include "messages/names.hpp"
#include "sim/shore_station.hpp"

namespace flotilla {
namespace {

namespace fs = std::filesystem;
using google::protobuf::util::MessageDifferencer;

/// The stored mission, provided that nothing that was asked for contradicts it.
Result<Scenario> stored_scenario(const fs::path& folder, pb::Mission asked) {
  for (auto& parameter : *asked.mutable_parameters())
    parameter.set_name(safe_file_name(parameter.name()));
  const pb::MissionSpec mission_spec =
      FLOTILLA_TRY(FLOTILLA_TRY(MissionDatabase::open(folder))->mission_spec());
  std::string differences;
  {
    MessageDifferencer differencer;
    differencer.set_scope(MessageDifferencer::PARTIAL);
    differencer.ReportDifferencesToString(&differences);
    differencer.Compare(asked, mission_spec.mission());
  }
  if (!differences.empty()) {
    return invalid(
        "{} holds a mission with other settings. Leave these out to resume it, or choose another "
        "--out (asked -> stored):\n{}",
        folder.string(), differences);
  }
  return from_mission_spec(mission_spec);
}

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

void print_event(const pb::Event& event) {
  fmt::print("{:9.0f} s  {}{}{}: {}\n", event.time_s(), event.boat(),
             event.boat().empty() ? "" : " ", name_of(event.kind()), event.reason());
}

Result<> launch_hosted_boats(BoatLauncher& launcher, const fs::path& folder,
                             const pb::Mission& mission) {
  std::uint32_t slot = 0;
  for (const pb::BoatSettings& settings : hosted_boats(mission))
    FLOTILLA_TRY(launcher.launch(settings, slot++));
  for (const std::string& added : FLOTILLA_TRY(BoatLauncher::stored_boats(folder))) {
    FLOTILLA_TRY(launcher.launch(boat_settings(mission, added), slot));
  }
  launcher.accept_joins();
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
    const pb::Record earlier = FLOTILLA_TRY(read_earlier_samples(*scenario));
    lock = FLOTILLA_TRY(claim_mission_folder(folder, false));
    FLOTILLA_TRY(MissionDatabase::create(folder, to_mission_spec(*scenario), earlier));
  }
  const auto database = FLOTILLA_TRY(MissionDatabase::open(folder));
  const pb::MissionState state = FLOTILLA_TRY(stored_state(*database, time_scale));
  if (state.stage() == pb::FINISHED) {
    fmt::print("The mission in {} is finished. `flotilla export` refreshes its outputs.\n",
               folder.string());
    return {};
  }

  const Clock& clock = process.host().clock();
  World& world = process.keep(std::make_shared<World>(
      scenario, clock, MissionClock{clock.monotonic_s(), state.time_s(), time_scale}, true));
  BoatLauncher& launcher =
      process.keep(std::make_shared<BoatLauncher>(process, world, folder / "boats", true));
  fmt::print("{} mission {}, listening on {}\n", resuming ? "Resuming" : "Starting", scenario->id,
             arguments.text("--listen"));
  ShoreSetup shore{
      .coordinator = {.scenario = scenario,
                      .store = database,
                      .until_home = arguments.has("--until-home"),
                      .on_event = print_event,
                      .on_end = [&process](Result<> outcome) { process.end(std::move(outcome)); }},
      .planning = planning_setup(*scenario)};
  shore.planning.fallback = Choice{"thesis-coupled"};
  open_shore_station(shore, world, process.router());
  process.router().add_listener(listener, is_for_coordinator);
  FLOTILLA_TRY(launch_hosted_boats(launcher, folder / "boats", scenario->mission));
  for (const auto& extension : extensions)
    FLOTILLA_TRY(extension->start({scenario, folder, process.rpc()}));

  Result<> outcome = process.run();
  extensions.clear();
  const pb::Record record = FLOTILLA_TRY(database->read());
  fmt::print("{}", FLOTILLA_TRY(write_outputs(folder, *scenario, record)));
  const auto lost = std::ranges::count(record.members(), pb::Member::LOST, &pb::Member::presence);
  if (lost > 0 && record.state().stage() == pb::FINISHED) {
    fmt::print(
        "Boats lost: {}. `flotilla export --journal` adds any samples that they still hold.\n",
        lost);
  }
  if (record.state().stage() != pb::FINISHED)
    fmt::print("The mission is not finished. The same command resumes it.\n");
  return outcome;
}

const CommandRegistry::Add kServe(
    {.name = "serve",
     .summary = "Run the live coordinator, or resume an unfinished mission",
     .flags = mission_flags() +
              std::vector<Flag>{
                  {"--out", "DIR", "Where the mission and its outputs go", true},
                  {"--listen", "URL",
                   "Where boats and operators connect, such as tcp://127.0.0.1:7600", true},
                  {"--keys", "DIR", "From `flotilla keygen`; needed beyond loopback"},
                  {"--http", "HOST:PORT", "Serve the live map here"},
                  {"--time-scale", "N", "Run the simulated world N times as fast"},
                  {"--until-home", "", "End once every boat is home, dropped or long lost"}},
     .examples =
         "  flotilla serve --boats 4 --time-scale 20 --listen tcp://127.0.0.1:7600 --out out/live\n"
         "  flotilla serve lake.toml --keys keys --listen 'tcp://*:7600' --until-home --out "
         "out/lake",
     .run = serve});

}  // namespace
}  // namespace flotilla
