#include "app/chaos/chaos.hpp"

#include <algorithm>
#include <mutex>
#include <span>
#include <utility>

#include "app/analysis/final_models.hpp"
#include "app/chaos/report_text.hpp"
#include "app/config/earlier_samples.hpp"
#include "app/config/prepare_scenario.hpp"
#include "app/shell/settings.hpp"
#include "app/web/report.hpp"
#include "core/parallel.hpp"
#include "drivers/storage/files.hpp"
#include "messages/faults.hpp"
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

struct SeedOutcome {
  std::vector<pb::Fault::Kind> injected;
  std::uint64_t fired = 0;  ///< Bit k: a fault of kind k had its effect.
  std::optional<Violation> violation;
  std::optional<MapQuality> map_quality;
};

/// The mission's scenario on any seed.
class Campaign {
 public:
  Campaign(Scenario base, pb::Record earlier, bool draws_faults)
      : base_(std::move(base)),
        options_{std::move(earlier)},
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
    if (!is_scored || trial.violation) return outcome;
    Scenario faultless = as_scheduled(seed);
    faultless.mission.clear_faults();
    if (const auto record = VirtualMission(faultless).run(options_))
      outcome.map_quality = {1, r2(faultless, *record), r2(scenario, trial.record)};
    return outcome;
  }

  /// Finds the faults that the failure needs. With a folder, saves that mission and its timeline.
  Result<> shrink(Failure& failure, const std::optional<fs::path>& folder) const {
    const Scenario shrunk =
        flotilla::shrink(with_drawn_faults(failure.seed), failure.violation.guarantee, options_);
    pb::Mission schedule;
    *schedule.mutable_faults() = shrunk.mission.faults();
    *schedule.mutable_changes() = shrunk.mission.changes();
    failure.shrunk_faults = to_toml(schedule);
    if (!folder) return {};

    const fs::path file = *folder / fmt::format("seed-{}.toml", failure.seed);
    FLOTILLA_TRY(replace_file(file, to_toml(shrunk.mission)));
    const fs::path timeline = fs::path(file).replace_extension(".html");
    const Trial trial = run_trial(shrunk, options_);
    const std::string headline =
        fmt::format("Guarantee {} broke at {:.0f} s: {}", trial.violation->guarantee,
                    trial.violation->time_s, trial.violation->what);
    FLOTILLA_TRY(write_failure_report(shrunk, trial.record, headline, timeline));
    failure.saved = {timeline, fmt::format("flotilla chaos {} --only-scheduled --seeds {}",
                                           shell_quoted(file), failure.seed)};
    return {};
  }

 private:
  [[nodiscard]] Scenario with_drawn_faults(std::uint64_t seed) const {
    Scenario scenario = as_scheduled(seed);
    if (draws_faults_) add_drawn(scenario);
    return scenario;
  }

  [[nodiscard]] double r2(const Scenario& scenario, const pb::Record& record) const {
    const ScreenedSamples screened = screen_samples(record, scenario);
    const double time_s = screened.samples.empty() ? 0 : screened.samples.back().time_s;
    return mean_score(fit_models(screened.samples, scenario).value(), Field(scenario),
                      score_points_, time_s)
        .r2;
  }

  Scenario base_;
  VirtualMission::Options options_;
  bool draws_faults_;
  std::vector<Point> score_points_;
};

std::vector<FaultCount> count_faults(std::span<const SeedOutcome> outcomes) {
  std::vector<FaultCount> counts;
  for (const FaultKind& kind : fault_kinds()) {
    FaultCount& count = counts.emplace_back(FaultCount{kind.kind});
    for (const SeedOutcome& outcome : outcomes) {
      count.injected += std::ranges::count(outcome.injected, kind.kind);
      count.seeds_where_it_fired += outcome.fired >> kind.kind & 1;
    }
  }
  return counts;
}

std::optional<MapQuality> mean_map_quality(std::span<const SeedOutcome> outcomes) {
  MapQuality sum;
  for (const SeedOutcome& outcome : outcomes) {
    if (!outcome.map_quality) continue;
    ++sum.seeds;
    sum.r2_without_faults += outcome.map_quality->r2_without_faults;
    sum.r2_with_faults += outcome.map_quality->r2_with_faults;
  }
  if (sum.seeds == 0) return {};
  const auto count = static_cast<double>(sum.seeds);
  return MapQuality{sum.seeds, sum.r2_without_faults / count, sum.r2_with_faults / count};
}

}  // namespace

Result<Report> run(const Request& request, const Reporter& reporter) {
  const std::vector<std::uint64_t>& seeds = request.seeds;
  if (seeds.empty()) return invalid("give at least one seed");
  const Scenario base = FLOTILLA_TRY(load_scenario(request.mission, request.mission_file));
  const Campaign campaign(base, FLOTILLA_TRY(read_earlier_tables(base, reporter.note)),
                          request.draw_faults);
  FLOTILLA_TRY(VirtualMission::check(campaign.as_scheduled(0)));
  const auto folder_lock = request.folder ? FLOTILLA_TRY(lock_folder(*request.folder)) : nullptr;

  std::vector<SeedOutcome> outcomes(seeds.size());
  std::mutex progress_mutex;
  std::size_t done = 0;
  reporter.progress(done, seeds.size());
  parallel_for(seeds.size(), request.threads, [&](std::size_t i) {
    outcomes[i] = campaign.run(seeds[i], i < kMaxScoredSeeds);
    const std::scoped_lock lock(progress_mutex);
    reporter.progress(++done, seeds.size());
  });

  Report report{seeds.size(), count_faults(outcomes), mean_map_quality(outcomes)};
  for (std::size_t i = 0; i < seeds.size(); ++i) {
    if (!outcomes[i].violation) continue;
    report.failures.push_back({seeds[i], *outcomes[i].violation,
                               fmt::format("{} --seeds {}", request.replay_command, seeds[i])});
    if (report.failures.size() <= kMaxShrunkFailures)
      FLOTILLA_TRY(campaign.shrink(report.failures.back(), request.folder));
  }
  if (request.folder) FLOTILLA_TRY(replace_file(*request.folder / "chaos.json", to_json(report)));
  return report;
}

}  // namespace flotilla::chaos
