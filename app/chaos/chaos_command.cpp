// `flotilla chaos`: the command line over chaos::run.
#include "app/chaos/chaos.hpp"
#include "app/chaos/report_text.hpp"
#include "app/config/mission_flags.hpp"
#include "app/shell/progress.hpp"

namespace flotilla::chaos {
namespace {

/// The flags that decide what a seed does, as they were given.
std::string replay_command(const Arguments& arguments) {
  std::string command = "flotilla chaos";
  for (const Flag& flag : mission_flags() + std::vector<Flag>{{"--only-scheduled"}}) {
    for (const std::string& value : arguments.list(flag.name)) {
      if (flag.name.starts_with("--")) command += " " + flag.name;
      if (!flag.value.empty()) command += " " + shell_quoted(value);
    }
  }
  return command;
}

Result<Request> read_request(const Arguments& arguments) {
  Request request;
  request.seeds = FLOTILLA_TRY(parse_seeds(arguments.text("--seeds", "1..100")));
  request.threads = FLOTILLA_TRY(arguments.integer("--jobs", 0, 1, kMaxThreads));
  request.mission = FLOTILLA_TRY(read_mission(arguments));
  request.mission_file = arguments.text("MISSION");
  request.draw_faults = !arguments.has("--only-scheduled");
  if (arguments.has("--out")) request.folder = arguments.text("--out");
  request.replay_command = replay_command(arguments);
  return request;
}

Result<> run_command(const Arguments& arguments) {
  const Request request = FLOTILLA_TRY(read_request(arguments));
  const Report report = FLOTILLA_TRY(run(request, stderr_reporter("seeds")));
  fmt::print("{}", arguments.has("--json") ? to_json(report) : to_text(report));
  if (report.failures.empty()) return {};
  return failed("{} of {} seeds broke a guarantee", report.failures.size(), report.seeds);
}

const CommandRegistry::Add kChaos(
    {.name = "chaos",
     .summary = "Inject seeded faults, and check every guarantee",
     .flags = mission_flags() +
              std::vector<Flag>{
                  {"--seeds", "A..B", "Which seeds (default 1..100)"},
                  {"--only-scheduled", "", "Draw no faults; check the mission's own"},
                  {"--json", "", "Print the report as JSON"},
                  {"--out", "DIR", "Save the report, and each shrunk failure with its timeline"},
                  {"--jobs", "N", "How many cores to use (default: all)"}},
     .examples = "  flotilla chaos --seeds 1..1000\n"
                 "  flotilla chaos examples/faults.toml --seeds 1..50 --out out/chaos",
     .run = run_command});

}  // namespace
}  // namespace flotilla::chaos
