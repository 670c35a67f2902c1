#include "app/compare/measures.hpp"

#include <algorithm>
#include <cmath>

#include "app/outputs/tables.hpp"
#include "messages/mission_settings.hpp"
#include "messages/samples.hpp"
#include "sim/score.hpp"

namespace flotilla::compare {
namespace {

/// How far the boat had sailed by `time_s`.
double sailed_m(const Track& track, double time_s) {
  const auto odometer_m = [&](const pb::Entry* point) {
    return point->track().travelled_m() - track.points.front()->track().travelled_m();
  };
  const auto next = std::ranges::upper_bound(track.points, time_s, {}, &pb::Entry::time_s);
  if (next == track.points.begin()) return 0;
  const pb::Entry* last = *std::prev(next);
  if (next == track.points.end()) return odometer_m(last);
  return std::lerp(odometer_m(last), odometer_m(*next),
                   (time_s - last->time_s()) / ((*next)->time_s() - last->time_s()));
}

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
  if (mission.scenario.area().land().empty() || tours_m.empty()) return;
  const auto [shortest, longest] =
      std::ranges::minmax_element(tours_m, {}, [](auto& tour) { return tour.second; });
  measures["tour_ratio"] = longest->second / shortest->second;
}

const Registry<Scorer>::Add kMaps({"maps", add_map_scores});
const Registry<Scorer>::Add kEffort({"effort", add_effort});

}  // namespace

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
    double time_s = 0;
    for (const Sample& sample : mission.samples) {
      if (boat_sailed_m(sample.source, sample.time_s) > distance_m) continue;
      so_far.push_back(sample);
      time_s = std::max(time_s, sample.time_s);
    }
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
