// The columns that `compare` gains for boundaries, peaks and contours. They depend on the mission
// and its record alone, so that every planner is scored alike.

#include <algorithm>
#include <cmath>
#include <map>

#include "app/compare/measures.hpp"
#include "app/findings/map_statistics.hpp"
#include "app/findings/tracking_runs.hpp"
#include "planners/outputs.hpp"

namespace flotilla::findings {
namespace {

using compare::FinishedMission;
using compare::Measures;

std::size_t focus(const FinishedMission& mission) { return focus_of(mission.scenario.mission); }

std::vector<double> truth_at(const FinishedMission& mission, std::span<const Point> places) {
  std::vector<double> truth;
  truth.reserve(places.size());
  for (const Point place : places)
    truth.push_back(mission.truth.value(focus(mission), place, mission.time_s));
  return truth;
}

void add_level_scores(const FinishedMission& mission, Measures& measures) {
  if (!mission.scenario.mission.has_threshold()) return;
  const std::vector<double> truth = truth_at(mission, mission.places);
  const std::vector<double> mapped =
      mission.own_models[focus(mission)]->predict_mean({mission.places, {&mission.time_s, 1}});
  for (const std::string side : {"above", "below"}) {
    const LevelScore score =
        score_past({mission.scenario.mission.threshold(), side == "below"}, truth, mapped);
    measures.insert({{side + "_mse", score.mse}, {side + "_f1", score.f1}});
  }
}

/// The true maximum where a boat can go: from the best node, by ever shorter steps uphill.
double true_maximum(const FinishedMission& mission) {
  constexpr int kRounds = 60;
  const WaterMap& water = mission.scenario.water();
  Path places(water.nodes().begin(), water.nodes().end());
  double stride_m = std::sqrt(water.area_m2() / static_cast<double>(places.size()));
  constexpr double kShrinkage = 0.9;
  constexpr int kDirections = 6;
  for (int round = 0; round < kRounds; ++round, stride_m *= kShrinkage) {
    const std::vector<double> truth = truth_at(mission, places);
    const Point top = places[std::ranges::max_element(truth) - truth.begin()];
    places = {top};
    for (int turn = 0; turn < kDirections; ++turn) {
      const Point step = unit_vector(round + turn) * stride_m;
      places.push_back(water.nearest_navigable(top + step, water.part_of(top)));
    }
  }
  return std::ranges::max(truth_at(mission, places));
}

/// Stops are judged by the true field, so a lucky error of the sensor earns nothing.
void add_peak_scores(const FinishedMission& mission, Measures& measures) {
  const pb::Mission& settings = mission.scenario.mission;
  if (settings.parameters_size() != 1 && !settings.has_focus()) return;
  const double maximum = true_maximum(mission);
  constexpr double kPeakTolerance = 0.01;
  const double near_enough = maximum - kPeakTolerance * std::abs(maximum);
  std::map<std::string, Point> last_stops;
  double best = -HUGE_VAL;
  double sailed_m = 0;
  for (const Sample& sample : mission.samples) {
    Point& last = last_stops.try_emplace(sample.source, sample.position).first->second;
    if (best < near_enough) sailed_m += distance_m(last, sample.position);
    last = sample.position;
    best = std::max(best, mission.truth.value(focus(mission), sample.position, mission.time_s));
  }
  measures.insert({{"peak_gap", std::max(maximum - best, 0.0)},
                   {"peak_99", best >= near_enough ? 1 : 0},
                   {"peak_99_m", sailed_m}});
}

void add_tracking_scores(const FinishedMission& mission, Measures& measures) {
  const auto runs = tracking_runs(mission.record, mission.scenario.mission.parameters_size());
  if (runs.empty()) return;
  const TrackingScore score = score_tracking(runs, &mission.truth);
  measures.insert({{"track_mse", score.mse},
                   {"track_uphill_deg", score.uphill_rms_deg},
                   {"track_laps", score.laps},
                   {"track_m", score.length_m}});
}

using enum compare::MeasureInfo::Kind;

const Registry<compare::Scorer>::Add kTracking(
    {"tracking",
     add_tracking_scores,
     {{"track_mse", kError,
       "The mean squared gap between the truth at a team's centre and the level that it follows",
       [](const PlannerOutputs& outputs) { return outputs.followed_contour; }},
      {"track_uphill_deg", kError,
       "The root-mean-square error in the direction of the gradient, in degrees"},
      {"track_laps", kDescriptive, "The turns of each team's track about its own middle"},
      {"track_m", kDescriptive, "The length of contour that was followed, in metres"}}});
const Registry<compare::Scorer>::Add kLevel(
    {"level",
     add_level_scores,
     {{"above_mse", kError, "The map's mean squared error where the truth is above the threshold",
       [](const PlannerOutputs& outputs) { return outputs.level_set == Side::kAbove; }},
      {"above_f1", kShare,
       "The overlap of the mapped and the true area above the threshold: twice what they share, "
       "over their sum"},
      {"below_mse", kError, "The map's mean squared error where the truth is below the threshold",
       [](const PlannerOutputs& outputs) { return outputs.level_set == Side::kBelow; }},
      {"below_f1", kShare,
       "The overlap of the mapped and the true area below the threshold: twice what they share, "
       "over their sum"}}});
const Registry<compare::Scorer>::Add kPeak(
    {"peak",
     add_peak_scores,
     {{"peak_gap", kError,
       "The true maximum less the truth at the best stop, in the parameter's unit",
       [](const PlannerOutputs& outputs) { return outputs.best_place == Extreme::kMaximum; }},
      {"peak_99", kShare, "The share of trials in which a stop came within 1% of the maximum"},
      {"peak_99_m", kCost,
       "The fleet's metres from stop to stop until one came within 1% of the maximum, or all of "
       "them if none did"}}});

}  // namespace
}  // namespace flotilla::findings
