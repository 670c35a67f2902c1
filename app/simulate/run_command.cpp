#include <unistd.h>

#include "app/config/mission_flags.hpp"
#include "app/shell/progress.hpp"
#include "app/simulate/run.hpp"
#include "app/verdict/junit_flag.hpp"

namespace flotilla {
namespace {

void show_progress(double time_s, double travelled_m) {
  fmt::print(stderr, "\r{:.0f} min into the mission, {:.1f} km sailed\033[K", time_s / 60,
             travelled_m / 1000);
}

Result<> run(const Arguments& arguments) {
  simulate::Request request{.mission = FLOTILLA_TRY(read_mission(arguments)),
                            .mission_file = arguments.text("MISSION"),
                            .folder = arguments.text("--out"),
                            .overwrite = arguments.has("--overwrite"),
                            .note = print_notes_to(stdout)};
  if (isatty(STDERR_FILENO) != 0) request.on_progress = show_progress;
  const Result<simulate::Outcome> outcome = simulate::run(request);
  if (request.on_progress) fmt::print(stderr, "\r\033[K");
  if (!outcome) return tl::unexpected(outcome.error());
  fmt::print("{}", outcome->summary);
  return conclude(outcome->verdict, "flotilla run", arguments.text("--junit"));
}

const CommandRegistry::Add kRun(
    {.name = "run",
     .summary = "Simulate a whole mission in virtual time",
     .flags = mission_flags() +
              std::vector<Flag>{{"--out", "DIR", "Where the mission and its outputs go", true},
                                {"--overwrite", "", "Replace a mission that is already there"},
                                junit_flag()},
     .examples = "  flotilla run --out out/first\n"
                 "  flotilla run --map lake.geojson --boats 3 --seed 7 --out out/lake\n"
                 "  flotilla run examples/survey.toml --set fleet.speed_mps=2 --out out/survey",
     .run = run});

}  // namespace
}  // namespace flotilla
