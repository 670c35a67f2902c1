#include "app/findings/tracking_runs.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <utility>

#include "core/level/tracker.hpp"
#include "messages/convert/convert.hpp"

namespace flotilla::findings {
namespace {

constexpr double kTurnRad = 2 * std::numbers::pi;

using Entries = std::vector<const pb::Entry*>;

std::optional<TrackingRun::Step> step_of(const Entries& entries) {
  const pb::Entry::Tracking& first = entries.front()->sample().tracking();
  if (entries.size() != first.boats() || first.step() < level::Tracker::kOpeningSteps) return {};
  TrackingRun::Step step{.time_s = entries[0]->time_s(), .level = first.level()};
  if (first.has_uphill_rad()) step.uphill_before_rad = first.uphill_rad();
  const double share = 1.0 / first.boats();
  const auto parameter = static_cast<int>(first.parameter());
  for (const pb::Entry* entry : entries) {
    const pb::Entry::Sample& sample = entry->sample();
    if (parameter >= sample.values_size() || !std::isfinite(sample.values(parameter))) return {};
    const pb::Entry::Tracking& own = sample.tracking();
    step.centre =
        step.centre +
        from_message(own.has_true_position() ? own.true_position() : entry->position()) * share;
    step.reading += sample.values(parameter) * share;
  }
  return step;
}

double laps_of(const TrackingRun& run) {
  Point middle;
  for (const TrackingRun::Step& step : run.steps)
    middle = middle + step.centre * (1 / static_cast<double>(run.steps.size()));
  double turned_rad = 0;
  for (std::size_t i = 1; i < run.steps.size(); ++i) {
    const Point from = run.steps[i - 1].centre - middle;
    const Point to = run.steps[i].centre - middle;
    turned_rad += std::atan2(cross(from, to), dot(from, to));
  }
  // An open track makes half a turn about its middle, and that is no lap.
  return std::abs(turned_rad) < kTurnRad ? 0 : std::abs(turned_rad) / kTurnRad;
}

/// Across a whole step, so that the cells of a raster do not show.
double true_uphill_rad(const Field& truth, std::size_t parameter, const TrackingRun::Step& step,
                       double reach_m) {
  const auto rise = [&](Point offset) {
    return truth.value(parameter, step.centre + offset, step.time_s) -
           truth.value(parameter, step.centre - offset, step.time_s);
  };
  return std::atan2(rise({0, reach_m}), rise({reach_m, 0}));
}

}  // namespace

std::vector<TrackingRun> tracking_runs(const pb::Record& record, int parameters) {
  std::map<std::uint64_t, std::map<std::uint64_t, Entries>> by_team;
  std::vector<std::uint64_t> teams;
  for (const pb::StoredEntry& stored : record.entries()) {
    if (!stored.entry().sample().has_tracking()) continue;
    const pb::Entry::Tracking& tracking = stored.entry().sample().tracking();
    if (std::cmp_greater_equal(tracking.parameter(), parameters)) continue;
    if (!by_team.contains(tracking.team_id())) teams.push_back(tracking.team_id());
    by_team[tracking.team_id()][tracking.step()].push_back(&stored.entry());
  }
  std::vector<TrackingRun> runs;
  for (const std::uint64_t team : teams) {
    const pb::Entry::Tracking& first = by_team[team].begin()->second[0]->sample().tracking();
    TrackingRun run{first.parameter(), first.boats()};
    for (const auto& [number, entries] : by_team[team]) {
      if (const auto step = step_of(entries)) run.steps.push_back(*step);
    }
    if (run.steps.empty()) continue;
    const auto is_above = [](const TrackingRun::Step& step) { return step.reading > step.level; };
    const auto crossed = std::ranges::find(run.steps, !is_above(run.steps[0]), is_above);
    if (crossed != run.steps.end()) {
      run.steps.erase(run.steps.begin(), crossed);
    } else if (run.steps.size() <= level::Tracker::kLostAfterSteps + 1) {
      continue;
    }
    runs.push_back(std::move(run));
  }
  return runs;
}

TrackingScore score_tracking(std::span<const TrackingRun> runs, const Field* truth) {
  TrackingScore score;
  double bearings = 0;
  for (const TrackingRun& run : runs) {
    score.laps += laps_of(run);
    const TrackingRun::Step* before = nullptr;
    for (const TrackingRun::Step& step : run.steps) {
      ++score.steps;
      score.reading_mse += std::pow(step.reading - step.level, 2);
      const double moved_m = before != nullptr ? distance_m(before->centre, step.centre) : 0;
      score.length_m += moved_m;
      if (truth != nullptr)
        score.mse +=
            std::pow(truth->value(run.parameter, step.centre, step.time_s) - step.level, 2);
      if (truth != nullptr && moved_m > 0 && step.uphill_before_rad) {
        const double true_rad = true_uphill_rad(*truth, run.parameter, *before, moved_m / 2);
        score.uphill_rms_deg +=
            std::pow(std::remainder(*step.uphill_before_rad - true_rad, kTurnRad), 2);
        ++bearings;
      }
      before = &step;
    }
  }
  score.reading_mse /= score.steps;
  score.mse = truth != nullptr ? score.mse / score.steps : NAN;
  score.uphill_rms_deg = std::sqrt(score.uphill_rms_deg / bearings) * 360 / kTurnRad;
  return score;
}

}  // namespace flotilla::findings
