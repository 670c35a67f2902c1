// The columns that `compare` gains for boundaries and peaks. They depend on the mission alone, so
// that every planner is scored alike.

#include <algorithm>
#include <cmath>
#include <map>

#include "app/compare/measures.hpp"
#include "app/findings/findings.hpp"

namespace flotilla::findings {
namespace {

using compare::FinishedMission;
using compare::Measures;

std::vector<double> truth_at(const FinishedMission& mission, std::span<const Point> places) {
  std::vector<double> truth;
  truth.reserve(places.size());
  for (const Point place : places) truth.push_back(mission.truth.value(0, place, mission.time_s));
  return truth;
}

void add_level_scores(const FinishedMission& mission, Measures& measures) {
  if (!mission.scenario.mission.has_threshold()) return;
  const std::vector<double> truth = truth_at(mission, mission.places);
  const std::vector<double> mapped =
      mission.own_models.front()->predict_mean({mission.places, {&mission.time_s, 1}});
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
  for (int round = 0; round < kRounds; ++round, stride_m *= 0.9) {
    const std::vector<double> truth = truth_at(mission, places);
    const Point top = places[std::ranges::max_element(truth) - truth.begin()];
    places = {top};
    for (int turn = 0; turn < 6; ++turn) {
      const Point step = unit_vector(round + turn) * stride_m;
      places.push_back(water.nearest_navigable(top + step, water.part_of(top)));
    }
  }
  return std::ranges::max(truth_at(mission, places));
}

/// Stops are judged by the true field, so a lucky error of the sensor earns nothing.
void add_peak_scores(const FinishedMission& mission, Measures& measures) {
  if (mission.scenario.mission.parameters_size() != 1) return;
  const double maximum = true_maximum(mission);
  const double near_enough = maximum - 0.01 * std::abs(maximum);
  std::map<std::string, Point> last_stops;
  double best = -HUGE_VAL;
  double sailed_m = 0;
  for (const Sample& sample : mission.samples) {
    Point& last = last_stops.try_emplace(sample.source, sample.position).first->second;
    if (best < near_enough) sailed_m += distance_m(last, sample.position);
    last = sample.position;
    best = std::max(best, mission.truth.value(0, sample.position, mission.time_s));
  }
  measures.insert({{"peak_gap", std::max(maximum - best, 0.0)},
                   {"peak_99", best >= near_enough ? 1 : 0},
                   {"peak_99_m", sailed_m}});
}

const Registry<compare::Scorer>::Add kLevel({"level", add_level_scores});
const Registry<compare::Scorer>::Add kPeak({"peak", add_peak_scores});

}  // namespace
}  // namespace flotilla::findings
