#include <nlohmann/json.hpp>

#include "app/analysis/final_models.hpp"
#include "app/config/earlier_samples.hpp"
#include "app/config/mission_flags.hpp"
#include "app/config/prepare_scenario.hpp"
#include "app/shell/progress.hpp"
#include "app/shell/settings.hpp"
#include "app/web/report.hpp"
#include "core/parallel.hpp"
#include "drivers/storage/files.hpp"
#include "sim/chaos/fault_draw.hpp"
#include "sim/chaos/trial.hpp"
#include "sim/score.hpp"

namespace flotilla {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

/// These also run without the drawn faults, to show what the faults cost.
constexpr std::size_t kScoredSeeds = 100;
constexpr std::size_t kFailuresShrunk = 3;

struct SeedOutcome {
  std::vector<pb::Fault::Kind> injected;
  std::uint64_t felt = 0;
  std::optional<Violation> violation;
  std::optional<std::pair<double, double>> r2;  ///< Calm, and with the faults.
};

class Campaign {
 public:
  Campaign(Scenario base, pb::Record earlier, bool draws)
      : base_(std::move(base)),
        options_{std::move(earlier)},
        draws_(draws),
        places_(base_.water().spread_points(1000)) {}

  [[nodiscard]] const VirtualMission::Options& options() const { return options_; }

  [[nodiscard]] Scenario calm(std::uint64_t seed) const {
    Scenario scenario = base_;
    scenario.mission.set_seed(seed);
    return scenario;
  }

  [[nodiscard]] Scenario stormy(std::uint64_t seed) const {
    Scenario scenario = calm(seed);
    if (!draws_) return scenario;
    for (pb::Fault& fault : draw_faults(scenario))
      *scenario.mission.add_faults() = std::move(fault);
    return scenario;
  }

  [[nodiscard]] SeedOutcome run(std::uint64_t seed, bool scored) const {
    const Scenario scenario = stormy(seed);
    const Trial trial = run_trial(scenario, options_);
    SeedOutcome outcome{.felt = trial.faults_felt, .violation = trial.violation};
    for (const pb::Fault& fault : scenario.mission.faults())
      outcome.injected.push_back(fault.kind());
    if (!scored || trial.violation) return outcome;
    Scenario without = calm(seed);
    without.mission.clear_faults();
    if (const auto record = VirtualMission(without).run(options_))
      outcome.r2 = {r2(without, *record), r2(scenario, trial.record)};
    return outcome;
  }

 private:
  [[nodiscard]] double r2(const Scenario& scenario, const pb::Record& record) const {
    const ScreenedSamples screened = screen_samples(record, scenario);
    const double time_s = screened.samples.empty() ? 0 : screened.samples.back().time_s;
    return mean_score(fit_models(screened.samples, scenario).value(), Field(scenario), places_,
                      time_s)
        .r2;
  }

  Scenario base_;
  VirtualMission::Options options_;
  bool draws_;
  std::vector<Point> places_;
};

std::string shell_word(const std::string& word) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::strchr("_-./=,:", letter) != nullptr;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

std::string replay_command(const Arguments& arguments, std::uint64_t seed) {
  std::string command = "flotilla chaos";
  for (const Flag& flag : mission_flags() + std::vector<Flag>{{"--only-scheduled"}}) {
    for (const std::string& value : arguments.list(flag.name)) {
      if (flag.name.starts_with("--")) command += " " + flag.name;
      if (!flag.value.empty()) command += " " + shell_word(value);
    }
  }
  return fmt::format("{} --seeds {}", command, seed);
}

/// Shrinks the schedule and, with `--out`, saves the shrunk mission and its timeline.
Result<> explain(const Campaign& campaign, const Arguments& arguments, std::uint64_t seed,
                 Json& failure) {
  const Scenario shrunk = shrink(campaign.stormy(seed), failure["guarantee"], campaign.options());
  pb::Mission schedule;
  *schedule.mutable_faults() = shrunk.mission.faults();
  failure["shrunk_faults"] = to_toml(schedule);
  if (!arguments.has("--out")) return {};
  const fs::path file = fs::path(arguments.text("--out")) / fmt::format("seed-{}.toml", seed);
  FLOTILLA_TRY(replace_file(file, to_toml(shrunk.mission)));
  const fs::path report = fs::path(file).replace_extension(".html");
  const Trial trial = run_trial(shrunk, campaign.options());
  const std::string headline =
      fmt::format("Guarantee {} broke at {:.0f} s: {}", trial.violation->guarantee,
                  trial.violation->time_s, trial.violation->what);
  FLOTILLA_TRY(write_failure_report(shrunk, trial.record, headline, report));
  failure["report"] = report.string();
  failure["replay_shrunk"] =
      fmt::format("flotilla chaos {} --only-scheduled --seeds {}", shell_word(file), seed);
  return {};
}

Json tally(const std::vector<SeedOutcome>& outcomes) {
  Json report = {{"seeds", outcomes.size()}, {"failures", Json::array()}};
  for (const FaultKind& kind : fault_kinds()) {
    std::size_t injected = 0;
    std::size_t felt = 0;
    for (const SeedOutcome& outcome : outcomes) {
      injected += std::ranges::count(outcome.injected, kind.kind);
      felt += outcome.felt >> kind.kind & 1;
    }
    report["faults"][fault_name(kind.kind)] = {{"injected", injected},
                                               {"seeds_where_it_fired", felt}};
  }
  double calm = 0;
  double stormy = 0;
  int scored = 0;
  for (const SeedOutcome& outcome : outcomes) {
    if (!outcome.r2) continue;
    calm += outcome.r2->first;
    stormy += outcome.r2->second;
    ++scored;
  }
  if (scored > 0) {
    report["map_quality"] = {{"seeds", scored},
                             {"r2_without_faults", calm / scored},
                             {"r2_with_faults", stormy / scored}};
  }
  return report;
}

void print(const Json& report) {
  fmt::print("{:<16} {:>9} {:>21}\n", "fault", "injected", "seeds where it fired");
  for (const auto& [name, counts] : report["faults"].items()) {
    fmt::print("{:<16} {:>9} {:>21}\n", name, counts["injected"].get<int>(),
               counts["seeds_where_it_fired"].get<int>());
  }
  if (const Json quality = report.value("map_quality", Json()); !quality.is_null()) {
    fmt::print("\nMean R² over {} seeds: {:.4f} without faults, {:.4f} with them.\n",
               quality["seeds"].get<int>(), quality["r2_without_faults"].get<double>(),
               quality["r2_with_faults"].get<double>());
  }
  for (const Json& failure : report["failures"]) {
    const auto text = [&](const char* key) { return failure.value(key, ""); };
    fmt::print("\nSeed {} broke guarantee {} at {:.1f} s: {}\n  Replay: {}\n",
               failure["seed"].get<std::uint64_t>(), failure["guarantee"].get<int>(),
               failure["time_s"].get<double>(), text("what"), text("replay"));
    if (failure.contains("replay_shrunk")) fmt::print("  Shrunk: {}\n", text("replay_shrunk"));
    if (failure.contains("report")) fmt::print("  Timeline: {}\n", text("report"));
    if (text("shrunk_faults").size() > 1)
      fmt::print("  These faults are enough:\n{}", text("shrunk_faults"));
  }
  if (report["failures"].empty())
    fmt::print("{} seeds broke no guarantee.\n", report["seeds"].get<int>());
}

Result<> chaos(const Arguments& arguments) {
  const auto seeds = FLOTILLA_TRY(parse_seeds(arguments.text("--seeds", "1..100")));
  const int threads = FLOTILLA_TRY(arguments.integer("--jobs", 0, 1, 4096));
  const pb::Mission asked = FLOTILLA_TRY(read_mission(arguments));
  const Scenario base = FLOTILLA_TRY(load_scenario(asked, arguments.text("MISSION")));
  const Campaign campaign(base, FLOTILLA_TRY(read_earlier_tables(base, stderr)),
                          !arguments.has("--only-scheduled"));
  FLOTILLA_TRY(VirtualMission::check(campaign.calm(0)));
  const auto lock =
      arguments.has("--out") ? FLOTILLA_TRY(lock_folder(arguments.text("--out"))) : nullptr;

  std::vector<SeedOutcome> outcomes(seeds.size());
  Progress progress(seeds.size(), "seeds");
  parallel_for(seeds.size(), threads, [&](std::size_t i) {
    outcomes[i] = campaign.run(seeds[i], i < kScoredSeeds);
    progress.count_one();
  });

  Json report = tally(outcomes);
  Json& failures = report["failures"];
  for (std::size_t i = 0; i < seeds.size(); ++i) {
    const auto& violation = outcomes[i].violation;
    if (!violation) continue;
    failures.push_back({{"seed", seeds[i]},
                        {"guarantee", violation->guarantee},
                        {"time_s", violation->time_s},
                        {"what", violation->what},
                        {"replay", replay_command(arguments, seeds[i])}});
    if (failures.size() <= kFailuresShrunk)
      FLOTILLA_TRY(explain(campaign, arguments, seeds[i], failures.back()));
  }
  const std::string json = report.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
  if (lock) FLOTILLA_TRY(replace_file(fs::path(arguments.text("--out")) / "chaos.json", json));
  arguments.has("--json") ? fmt::print("{}", json) : print(report);
  if (!failures.empty())
    return failed("{} of {} seeds broke a guarantee", failures.size(), seeds.size());
  return {};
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
     .run = chaos});

}  // namespace
}  // namespace flotilla
