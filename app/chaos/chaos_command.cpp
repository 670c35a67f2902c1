// `flotilla chaos`: the command line over chaos::run.
#include "app/chaos/chaos_command.hpp"

#include "app/chaos/report_text.hpp"
#include "app/config/mission_flags.hpp"
#include "app/shell/progress.hpp"
#include "app/verdict/junit_flag.hpp"

namespace flotilla::chaos {
namespace {

/// The flags that decide what a seed does, as they were given.
std::string replay_command(const Arguments& arguments) {
  std::string command = "flotilla chaos";
  for (const Flag& flag : mission_flags() + std::vector<Flag>{{"--only-scheduled"},
                                                              {"--live"},
                                                              {"--time-scale", "N"},
                                                              {"--boat-program", "COMMAND"}}) {
    for (const std::string& value : arguments.list(flag.name)) {
      if (flag.name.starts_with("--")) command += " " + flag.name;
      if (!flag.value.empty()) command += " " + shell_quoted(value);
    }
  }
  return command;
}

Result<Report> make_report(const Arguments& arguments) {
  if (!arguments.has("--merge"))
    return run(FLOTILLA_TRY(read_request(arguments)), stderr_reporter("seeds"));
  if (!arguments.has("--out")) return invalid("--merge needs the shards' --out");
  return merge(arguments.text("--out"));
}

Result<> run_command(const Arguments& arguments) {
  const Report report = FLOTILLA_TRY(make_report(arguments));
  fmt::print("{}", arguments.has("--json") ? to_json(report) : to_text(report));
  Result<> concluded = conclude(verdict_of(report), "flotilla chaos", arguments.text("--junit"));
  if (report.failures.empty()) return concluded;
  return failed("{} of {} seeds broke a guarantee or missed an expectation", report.failures.size(),
                report.seeds);
}

const CommandRegistry::Add kChaos(
    {.name = "chaos",
     .summary = "Inject seeded faults, and check every guarantee",
     .flags = mission_flags() +
              std::vector<Flag>{
                  {"--seeds", "A..B", "Which seeds (default 1..100; with --live, 1)"},
                  {"--only-scheduled", "", "Draw no faults; check the mission's own"},
                  {"--json", "", "Print the report as JSON"},
                  {"--out", "DIR", "Save the report, and each shrunk failure with its timeline"},
                  {"--jobs", "N", "How many cores to use (default: all)"},
                  {"--live", "", "Run each seed on the wall clock, over real sockets"},
                  {"--boat-program", "COMMAND",
                   "With --live, run each boat as a process of this command"},
                  {"--time-scale", "N", "With --live, how fast the world runs (default 50)"},
                  {"--shard", "I/N", "Run only part I of N, counting from 1"},
                  {"--merge", "", "Run nothing; report the seeds that the shards left in --out"},
                  junit_flag()},
     .examples = "  flotilla chaos --seeds 1..1000\n"
                 "  flotilla chaos examples/faults.toml --seeds 1..50 --out out/chaos",
     .run = run_command});

}  // namespace

Result<Request> read_request(const Arguments& arguments) {
  Request request;
  request.seeds = FLOTILLA_TRY(
      parse_seeds(arguments.text("--seeds", arguments.has("--live") ? "1" : "1..100")));
  request.threads = FLOTILLA_TRY(arguments.integer("--jobs", 0, 1, kMaxThreads));
  request.mission = FLOTILLA_TRY(read_mission(arguments));
  request.mission_file = arguments.text("MISSION");
  request.draw_faults = !arguments.has("--only-scheduled");
  if (arguments.has("--out")) request.folder = arguments.text("--out");
  request.shard = FLOTILLA_TRY(compare::parse_shard(arguments.text("--shard", "1/1")));
  if (arguments.has("--live")) {
    request.live = {
        FLOTILLA_TRY(arguments.number("--time-scale", Request::Live().time_scale, 0.01, 1e5)),
        arguments.text("--boat-program"), catch_interrupts()};
  } else if (arguments.has("--boat-program") || arguments.has("--time-scale")) {
    return invalid("--boat-program and --time-scale go with --live");
  }
  request.replay_command = replay_command(arguments);
  return request;
}

}  // namespace flotilla::chaos
