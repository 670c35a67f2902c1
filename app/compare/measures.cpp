#include "app/compare/measures.hpp"

#include <algorithm>
#include <cmath>

#include "app/outputs/tables.hpp"
#include "messages/mission/mission_settings.hpp"
#include "messages/record/samples.hpp"
#include "sim/score.hpp"

namespace flotilla::compare {
namespace {

void add_map_scores(const FinishedMission& mission, Measures& measures) {
  const auto add = [&](const std::string& prefix, const Models& models) {
    const Score score = mean_score(models, mission.truth, mission.places, mission.time_s);
    measures.insert({{prefix + "r2", score.r2},
                     {prefix + "rmse", score.rmse},
                     {prefix + "coverage", score.coverage}});
  };
  add("", mission.own_models);
  add("shared_", mission.shared_models);
}

void add_effort(const FinishedMission& mission, Measures& measures) {
  measures["stops"] = static_cast<double>(std::ranges::count_if(
      mission.record.entries(),
      [&](const pb::StoredEntry& stored) { return is_stop(stored, mission.scenario.mission); }));
  double& distance_m = measures["distance_m"];
  std::map<std::string, double> tours_m;
  for (const Track& track : tracks_of(mission.record)) {
    distance_m += sailed_m(track, HUGE_VAL);
    if (!is_station(mission.scenario.mission, track.boat))
      tours_m[track.boat] += sailed_m(track, HUGE_VAL);
  }
  if (ground_of(mission.scenario.mission) == Ground::kWater || tours_m.empty()) return;
  const auto [shortest, longest] =
      std::ranges::minmax_element(tours_m, {}, [](auto& tour) { return tour.second; });
  measures["tour_ratio"] = longest->second / shortest->second;
}

using enum MeasureInfo::Kind;

const Registry<Scorer>::Add kMaps(
    {"maps",
     add_map_scores,
     {{"r2", kR2,
       "R² of the map against the truth, by the planner's own model, averaged over the parameters"},
      {"rmse", kDescriptive, "The root-mean-square error of the same maps"},
      {"coverage", kDescriptive,
       "The share of places where the map's 95% interval holds the truth"},
      {"shared_r2", kR2,
       "R² when the shared model maps the planner's samples, which compares paths alone"},
      {"shared_rmse", kDescriptive, "The root-mean-square error with the shared model"},
      {"shared_coverage", kDescriptive, "The coverage with the shared model"}}});
const Registry<Scorer>::Add kEffort(
    {"effort",
     add_effort,
     {{"distance_m", kDescriptive, "How far the whole fleet travelled, in metres"},
      {"stops", kDescriptive, "How often the whole fleet stopped to measure"},
      {"tour_ratio", kDescriptive, "The longest vehicle's tour over the shortest's"}}});

}  // namespace

std::vector<MeasureInfo> described_measures() {
  // These two come from running the trial, and not from a scorer.
  std::vector<MeasureInfo> all{
      {"decision_ms", kDescriptive,
       "The wall-clock time to plan one task, refit included, in milliseconds"},
      {"mended", kDescriptive,
       "The planner's answers that had to be mended, such as goals on land"}};
  for (const auto& [name, scorer] : Registry<Scorer>::all())
    all.insert(all.end(), scorer.measures.begin(), scorer.measures.end());
  return all;
}

MeasureInfo describe_measure(const std::string& name) {
  const std::vector<MeasureInfo> all = described_measures();
  const auto found = std::ranges::find(all, name, &MeasureInfo::name);
  return found == all.end() ? MeasureInfo{name} : *found;
}

Result<> check_is_score(const std::string& name) {
  std::vector<std::string> scores;
  for (const MeasureInfo& info : described_measures()) {
    if (info.is_score()) scores.push_back(info.name);
  }
  if (std::ranges::count(scores, name) > 0) return {};
  return in_context("--judge-by", Result<>(unknown_name("score", name, scores)));
}

Measures measure(const FinishedMission& mission) {
  Measures measures;
  for (const auto& [name, scorer] : Registry<Scorer>::all()) scorer.add_measures(mission, measures);
  std::erase_if(measures, [](const auto& entry) { return !std::isfinite(entry.second); });
  return measures;
}

Result<std::vector<CurvePoint>> error_curve(const FinishedMission& mission) {
  constexpr int kSteps = 6;
  std::multimap<std::string, Track> tracks;
  for (Track& track : tracks_of(mission.record)) tracks.emplace(track.boat, track);
  const auto boat_sailed_m = [&](const std::string& boat, double time_s) {
    double total_m = 0;
    for (auto [track, end] = tracks.equal_range(boat); track != end; ++track) {
      total_m += sailed_m(track->second, time_s);
    }
    return total_m;
  };
  double longest_m = 0;
  for (const auto& track : tracks)
    longest_m = std::max(longest_m, boat_sailed_m(track.first, HUGE_VAL));

  std::vector<CurvePoint> curve;
  for (int step = 1; step <= kSteps; ++step) {
    const double distance_m = longest_m * step / kSteps;
    std::vector<Sample> so_far;
    for (const Sample& sample : mission.samples) {
      if (boat_sailed_m(sample.source, sample.time_s) <= distance_m) so_far.push_back(sample);
    }
    const double time_s = latest_time_s(so_far);
    const bool is_last = step == kSteps;
    const Models models =
        is_last ? mission.own_models : FLOTILLA_TRY(fit_models(so_far, mission.scenario));
    const double r2 =
        mean_score(models, mission.truth, mission.places, is_last ? mission.time_s : time_s).r2;
    if (!std::isfinite(r2)) return std::vector<CurvePoint>{};
    curve.push_back({distance_m, r2});
  }
  return curve;
}

}  // namespace flotilla::compare
