// `flotilla compare`: the command line over compare::run and compare::merge.
#include "app/compare/compare_command.hpp"

#include <algorithm>
#include <utility>

#include "app/compare/compare.hpp"
#include "app/compare/trials/fault_axes.hpp"
#include "app/config/mission_flags.hpp"
#include "app/pictures/picture_flag.hpp"
#include "app/shell/progress.hpp"

namespace flotilla::compare {
namespace {

/// Flags that take a list of values, and the keys of their axes.
constexpr std::pair<const char*, const char*> kAxisFlags[] = {{"--boats", "fleet.boats"},
                                                              {"--faults", kFaultsKey},
                                                              {"--churn", kChurnKey},
                                                              {"--lose", kLoseKey}};

/// The flags that say what an experiment is, as opposed to how it is run.
std::vector<Flag> experiment_flags() {
  std::vector<Flag> flags = mission_flags();
  *std::ranges::find(flags, "--boats", &Flag::name) = {"--boats", "N,N", "Fleet sizes"};
  return flags +
         std::vector<Flag>{
             {"--planners", "A,B",
              "The first is the baseline. Options follow a name: thesis:lambda=0.3"},
             {"--seeds", "A..B", "Both included (default: 1..20)"},
             {.name = "--vary",
              .value = "KEY=A,B",
              .help = "Try each value of any mission key",
              .repeats = true},
             {.name = "--cycle",
              .value = "KEY=A,B",
              .help = "Take the values in turn, one a seed",
              .repeats = true},
             {"--faults", "A,B",
              "Any of none, mission (its own faults) and random (those of chaos too)"},
             {"--churn", "A,B",
              "Shares of the fleet that are lost at random times, as many joining"},
             {"--lose", "A,B", "Shares of the fleet that are lost at random times, for good"},
             {"--match-stops", "",
              "Allow no planner more stops than the baseline took on that seed"},
             {"--shared-model", "NAME",
              "Also score every planner's samples with this (default: default)"},
             {"--score-points", "N",
              "Score at about this many places on the water (default: 5000)"}};
}

Result<> read_axes(const Arguments& arguments, Request& request) {
  for (const auto& [flag, key] : kAxisFlags) {
    if (!arguments.has(flag)) continue;
    request.axes.push_back({key, FLOTILLA_TRY(in_context(flag, parse_list(arguments.text(flag))))});
  }
  for (const std::string& text : arguments.list("--vary"))
    request.axes.push_back(FLOTILLA_TRY(in_context("--vary", parse_axis(text))));
  for (const std::string& text : arguments.list("--cycle"))
    request.cycles.push_back(FLOTILLA_TRY(in_context("--cycle", parse_axis(text))));
  return {};
}

/// Prints the tables even if trials failed or are missing, and then fails.
Result<> print(const Comparison& comparison) {
  fmt::print("{}The tables, plots and definitions are in {}\n", comparison.tables,
             comparison.report_file.string());
  const std::size_t wanted = comparison.trials.size() + comparison.missing_trials;
  if (comparison.missing_trials > 0) {
    return failed("{} of {} trials are missing; run the other shards", comparison.missing_trials,
                  wanted);
  }
  if (comparison.failed_trials > 0) {
    return failed("{} of {} trials failed; results.csv has each cause", comparison.failed_trials,
                  wanted);
  }
  return {};
}

Result<> run_command(const Arguments& arguments) {
  if (arguments.has("--merge")) {
    const std::vector<std::string> others = arguments.list("--from");
    return merge(arguments.text("--out"), {others.begin(), others.end()},
                 arguments.text("--judge-by"), FLOTILLA_TRY(read_picture_flag(arguments)))
        .and_then(print);
  }
  if (arguments.has("--from")) return invalid("--from goes with --merge");
  const Request request = FLOTILLA_TRY(read_request(arguments));
  const Outcome outcome = FLOTILLA_TRY(run(request, stderr_reporter("trials")));
  if (outcome.comparison) return print(*outcome.comparison);
  fmt::print("Shard {} of {} is done. When all are: flotilla compare --merge --out {}\n",
             request.shard.number, request.shard.count, request.folder.string());
  if (outcome.failed_trials == 0) return {};
  return failed("{} trials failed; the merge will give each cause", outcome.failed_trials);
}

const CommandRegistry::Add kCompare(
    {.name = "compare",
     .summary = "Run planners on the same fields, starts and noise, and compare their maps",
     .flags = experiment_flags() +
              std::vector<Flag>{
                  {"--out", "DIR", "Where the results go. The same DIR resumes or extends", true},
                  {"--judge-by", "SCORE",
                   "Name the winner by this (default: what the planners aim at, or r2)"},
                  picture_flag(),
                  {"--jobs", "N", "Threads (default: all cores)"},
                  {.name = "--redo",
                   .value = "PLANNER",
                   .help = "Run its trials again",
                   .repeats = true},
                  {"--shard", "I/N", "Run only part I of N, counting from 1"},
                  {"--merge", "", "Run nothing; report the trials that the shards left in DIR"},
                  {.name = "--from",
                   .value = "DIR",
                   .help = "Merge this folder's trials too",
                   .repeats = true}},
     .examples =
         "  flotilla compare --planners thesis,lawnmower --boats 2,3,4 --seeds 1..20 --out "
         "out/pair\n"
         "  flotilla compare --planners thesis-coupled --vary planner.acquisition=ei,mes --out "
         "out/af\n"
         "  flotilla compare --planners 'thesis,outside:command=python3 mine.py' --out out/mine",
     .run = run_command});

}  // namespace

Result<Request> read_request(const Arguments& arguments) {
  Request request;
  request.folder = arguments.text("--out");
  request.shard = FLOTILLA_TRY(parse_shard(arguments.text("--shard", "1/1")));
  request.judge_by = arguments.text("--judge-by");
  request.pictures = FLOTILLA_TRY(read_picture_flag(arguments));
  request.redo = arguments.list("--redo");
  request.threads = FLOTILLA_TRY(arguments.integer("--jobs", 0, 1, kMaxThreads));

  Arguments for_mission = arguments;
  for_mission.given.erase("--boats");  // Here it is an axis.
  request.mission = FLOTILLA_TRY(read_mission(for_mission));
  if (const std::string planners = arguments.text("--planners"); !planners.empty())
    request.planners = FLOTILLA_TRY(in_context("--planners", parse_list(planners)));
  if (arguments.has("--seeds") || arguments.has("--seed")) {
    const auto seeds =
        FLOTILLA_TRY(parse_seeds(arguments.text("--seeds", arguments.text("--seed"))));
    request.first_seed = seeds.front();
    request.seeds = seeds.size();
  }
  FLOTILLA_TRY(read_axes(arguments, request));
  request.match_stops = arguments.has("--match-stops");
  request.shared_model = arguments.text("--shared-model", request.shared_model);
  if (arguments.has("--score-points")) {
    request.score_points =
        FLOTILLA_TRY(arguments.integer("--score-points", 0, kMinScorePoints, kMaxScorePoints));
  }
  return request;
}

}  // namespace flotilla::compare
