// `flotilla serve`: the command line over live::serve.
#include "app/config/mission_flags.hpp"
#include "app/live/serve.hpp"
#include "app/shell/log.hpp"
#include "app/shell/progress.hpp"
#include "app/verdict/junit_flag.hpp"

namespace flotilla::live {
namespace {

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

Result<Extensions> open_extensions(const Arguments& arguments) {
  Extensions extensions;
  for (const auto& [name, entry] : ServeExtensionRegistry::all()) {
    if (auto extension = FLOTILLA_TRY(entry.open(arguments)))
      extensions.push_back(std::move(extension));
  }
  return extensions;
}

Result<Request> read_request(const Arguments& arguments) {
  Request request{.mission = FLOTILLA_TRY(asked_mission(arguments)),
                  .mission_file = arguments.text("MISSION"),
                  .folder = arguments.text("--out"),
                  .listen_url = arguments.text("--listen"),
                  .simulate = arguments.has("--simulate"),
                  .until_home = arguments.has("--until-home"),
                  .store_url = arguments.text("--store"),
                  .boat_program = arguments.text("--boat-program"),
                  .interrupted = catch_interrupts(),
                  .open_extensions = [&arguments] { return open_extensions(arguments); },
                  .on_event = log_event,
                  .note = print_notes_to(stdout)};
  if (arguments.has("--keys")) request.keys = arguments.text("--keys");
  if (arguments.has("--time-scale"))
    request.time_scale = FLOTILLA_TRY(arguments.number("--time-scale", 1, 0.01, 1e5));
  if (arguments.has("--recover")) request.recover = arguments.text("--mission");
  if (arguments.has("--mission") && !request.recover)
    return invalid("--mission goes with --recover");
  for (const std::string& folder : arguments.list("--journals"))
    request.journal_folders.emplace_back(folder);
  return request;
}

Result<> judge(const Outcome& outcome, const std::string& junit) {
  if (!outcome.verdict.empty()) return conclude(outcome.verdict, "flotilla serve", junit);
  // An earlier run's file must not pass for this one's.
  const Check unjudged{
      "finished", false,
      outcome.ending ? "this run did not finish the mission" : outcome.ending.error().message};
  const Result<> concluded = conclude({unjudged}, "flotilla serve", junit);
  return !outcome.ending || junit.empty() ? outcome.ending : concluded;
}

Result<> run_command(const Arguments& arguments) {
  const Request request = FLOTILLA_TRY(read_request(arguments));
  const Outcome outcome = FLOTILLA_TRY(serve(request));
  fmt::print("{}", outcome.summary);
  Result<> judged = judge(outcome, arguments.text("--junit"));
  for (const auto& extension : outcome.extensions)
    extension->conclude(outcome.summary, request.interrupted);
  return judged;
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
             {"--basemap", "FILE",
              "A georeferenced image, or MBTiles or GeoPackage tiles, to show under it"},
             {"--time-scale", "N", "Run the simulated world N times as fast"},
             {"--simulate", "",
              "Let faults strike the coordinator; implied by --boats, --time-scale or [[faults]]"},
             {"--until-home", "", "End once every boat is home, dropped or long lost"},
             {"--store", "URL",
              "Keep the mission in postgresql://..., or stand by for its coordinator"},
             {"--recover", "", "Rebuild a lost mission from the boats that are still running"},
             {"--mission", "ID", "Which mission to recover, if the boats are of several"},
             {"--boat-program", "COMMAND", "Run each of --boats N as a process of this command"},
             {.name = "--journals",
              .value = "DIR",
              .help = "At the end, compare the store with the boats' journals in here",
              .repeats = true},
             junit_flag()},
     .examples =
         "  flotilla serve --boats 4 --time-scale 20 --listen tcp://127.0.0.1:7600 --out out/live\n"
         "  flotilla serve lake.toml --keys keys --listen 'tcp://*:7600' --until-home --out "
         "out/lake",
     .run = run_command});

}  // namespace
}  // namespace flotilla::live
