#include "app/chaos/chaos.hpp"

#include <algorithm>
#include <mutex>
#include <span>
#include <utility>

#include "app/chaos/live_trial.hpp"
#include "app/chaos/report_text.hpp"
#include "app/chaos/shards.hpp"
#include "app/config/earlier_samples.hpp"
#include "app/config/prepare_scenario.hpp"
#include "app/shell/settings.hpp"
#include "app/verdict/expectations.hpp"
#include "app/web/report.hpp"
#include "core/parallel.hpp"
#include "drivers/storage/files.hpp"
#include "messages/mission/faults.hpp"
#include "sim/chaos/fault_draw.hpp"
#include "sim/chaos/trial.hpp"
#include "sim/score.hpp"

namespace flotilla::chaos {
namespace {

namespace fs = std::filesystem;

/// So many of the first seeds also run without faults, to show what the faults cost the map.
constexpr std::size_t kMaxScoredSeeds = 100;
constexpr std::size_t kScorePoints = 1000;
/// Shrinking reruns a mission once for each of its faults.
constexpr std::size_t kMaxShrunkFailures = 3;

/// The mission's scenario on any seed.
class Campaign {
 public:
  Campaign(Scenario base, pb::Record earlier, bool draws_faults, const std::stop_token& stop)
      : base_(std::move(base)),
        options_{.earlier = std::move(earlier),
                 .give_up = [stop] { return stop.stop_requested(); }},
        draws_faults_(draws_faults),
        score_points_(base_.water().spread_points(kScorePoints)) {}

  [[nodiscard]] Scenario as_scheduled(std::uint64_t seed) const {
    Scenario scenario = base_;
    scenario.mission.set_seed(seed);
    return scenario;
  }

  /// Any thread may call it.
  [[nodiscard]] SeedOutcome run(std::uint64_t seed, bool is_scored) const {
    const Scenario scenario = with_drawn_faults(seed);
    const Trial trial = run_trial(scenario, options_);
    SeedOutcome outcome{.fired = trial.faults_felt, .violation = trial.violation};
    for (const pb::Fault& fault : scenario.mission.faults())
      outcome.injected.push_back(fault.kind());
    if (trial.violation) return outcome;
    outcome.expectations = expectations(scenario, trial.record);
    outcome.violation = first_miss(outcome.expectations, trial.record.state().time_s());
    if (!is_scored) return outcome;
    Scenario faultless = as_scheduled(seed);
    faultless.mission.clear_faults();
    if (const auto record = VirtualMission(faultless).run(options_))
      outcome.map_quality = {1, r2(faultless, *record), r2(scenario, trial.record)};
    return outcome;
  }

  /// Finds the faults that the failure needs. With a folder, saves that mission and its timeline.
  Result<> shrink(Failure& failure, const std::optional<fs::path>& folder) const {
    const Judge judge = [&](const Scenario& scenario, const pb::Record& record) {
      Verdict checks = expectations(scenario, record);
      std::erase_if(checks,
                    [&](const Check& check) { return check.name != failure.violation.rule; });
      return first_miss(checks, record.state().time_s());
    };
    const Scenario shrunk =
        flotilla::shrink(with_drawn_faults(failure.seed), failure.violation, options_, judge);
    pb::Mission schedule;
    *schedule.mutable_faults() = shrunk.mission.faults();
    *schedule.mutable_changes() = shrunk.mission.changes();
    failure.shrunk_faults = to_toml(schedule);
    if (!folder) return {};

    const fs::path file = *folder / fmt::format("seed-{}.toml", failure.seed);
    FLOTILLA_TRY(replace_file(file, to_toml(shrunk.mission)));
    const fs::path timeline = fs::path(file).replace_extension(".html");
    const Trial trial = run_trial(shrunk, options_);
    const Violation violation =
        trial.violation ? *trial.violation : judge(shrunk, trial.record).value();
    failure.saved = {timeline, fmt::format("flotilla chaos {} --only-scheduled --seeds {}",
                                           shell_quoted(file), failure.seed)};
    return write_failure_report(
        shrunk, trial.record,
        {"This mission " + describe(violation), violation.time_s, summary_of(failure)}, timeline);
  }

 private:
  [[nodiscard]] Scenario with_drawn_faults(std::uint64_t seed) const {
    Scenario scenario = as_scheduled(seed);
    if (draws_faults_) add_drawn(scenario);
    return scenario;
  }

  [[nodiscard]] Verdict expectations(const Scenario& scenario, const pb::Record& record) const {
    std::vector<Score> scores;
    if (expects_scores(scenario.mission))
      scores = scores_at(score_points_, scenario, record).value_or(scores);
    return check_expectations(scenario, record, scores);
  }

  [[nodiscard]] double r2(const Scenario& scenario, const pb::Record& record) const {
    const std::vector<Score> scores = scores_at(score_points_, scenario, record).value();
    double total = 0;
    for (const Score& score : scores) total += score.r2;
    return total / static_cast<double>(scores.size());
  }

  Scenario base_;
  VirtualMission::Options options_;
  bool draws_faults_;
  std::vector<Point> score_points_;
};

}  // namespace

Result<Report> run(const Request& request, const Reporter& reporter) {
  const std::vector<std::uint64_t>& seeds = request.seeds;
  const compare::Shard shard = request.shard;
  if (seeds.empty()) return invalid("give at least one seed");
  if (shard.count > 1 && !request.folder)
    return invalid("--shard needs --out, for the merge to read");
  const Scenario base =
      FLOTILLA_TRY(load_scenario(request.mission, request.mission_file, reporter.note));
  const Campaign campaign(base, FLOTILLA_TRY(read_earlier_tables(base, reporter.note)),
                          request.draw_faults, request.stop);
  FLOTILLA_TRY(VirtualMission::check(campaign.as_scheduled(0)));
  std::shared_ptr<void> folder_lock;
  if (request.folder && shard.count == 1) folder_lock = FLOTILLA_TRY(lock_folder(*request.folder));
  if (request.folder) fs::create_directories(*request.folder);

  std::vector<std::size_t> own;
  for (std::size_t i = shard.number - 1; i < seeds.size(); i += shard.count) own.push_back(i);
  std::vector<Result<SeedOutcome>> outcomes(own.size());
  std::mutex progress_mutex;
  std::size_t done = 0;
  reporter.progress(done, own.size());
  // Live missions go one at a time, since they keep to the wall clock.
  parallel_for(own.size(), request.live ? 1 : request.threads, [&](std::size_t i) {
    if (request.stop.stop_requested()) return;
    const std::uint64_t seed = seeds[own[i]];
    if (request.live && i > 0 && !outcomes[i - 1]) {
      outcomes[i] = outcomes[i - 1];
      return;
    }
    outcomes[i] = request.live ? run_live(request, campaign.as_scheduled(seed))
                               : campaign.run(seed, own[i] < kMaxScoredSeeds);
    const std::scoped_lock lock(progress_mutex);
    reporter.progress(++done, own.size());
  });
  if (request.stop.stop_requested()) return failed("it was stopped");

  Report report;
  for (std::size_t i = 0; i < own.size(); ++i)
    add_to(report,
           report_of(seeds[own[i]], FLOTILLA_TRY(std::move(outcomes[i])), request.replay_command));
  for (std::size_t i = 0; !request.live && i < std::min(report.failures.size(), kMaxShrunkFailures);
       ++i)
    FLOTILLA_TRY(campaign.shrink(report.failures[i], request.folder));
  if (shard.count > 1) FLOTILLA_TRY(save_shard(report, request));
  if (request.folder && shard.count == 1)
    FLOTILLA_TRY(replace_file(*request.folder / "chaos.json", to_json(report)));
  return report;
}

Verdict verdict_of(const Report& report) {
  Verdict verdict;
  for (const std::uint64_t seed : report.seeds_run) {
    const auto failure = std::ranges::find(report.failures, seed, &Failure::seed);
    const bool passed = failure == report.failures.end();
    verdict.push_back({fmt::format("seed {}", seed), passed,
                       passed ? "it broke no guarantee"
                              : fmt::format("it {}. Replay: {}", describe(failure->violation),
                                            failure->replay_command)});
  }
  verdict.insert(verdict.end(), report.expectations.begin(), report.expectations.end());
  return verdict;
}

}  // namespace flotilla::chaos
