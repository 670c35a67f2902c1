// Flotilla's side of the speed benchmarks, which benchmarks/run.py sets beside scikit-learn's.
// Usage: model_timing FOLDER [MAP]. It leaves its inputs and answers in FOLDER as raw doubles, and
// prints one "name value" line for each figure. Times are CPU seconds, the median of several runs.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <fstream>

#include "benchmarks/models/scenes.hpp"
#include "core/model/predict_map.hpp"
#include "planners/planning_session.hpp"

namespace flotilla::scenes {
namespace {

using Folder = std::filesystem::path;

double seconds(const std::function<void()>& work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

/// `timed` returns the seconds that its run took.
void report(const std::string& name, int runs, const std::function<double()>& timed) {
  std::vector<double> times(runs);
  std::ranges::generate(times, timed);
  std::ranges::sort(times);
  fmt::print("{} {}\n", name, times[runs / 2]);
}

template <class Number>
void save(const Folder& file, const std::vector<Number>& numbers) {
  std::ofstream(file, std::ios::binary)
      .write(reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number));
}

void time_map(const Scene& scene, std::size_t readings, const Folder& folder) {
  const std::string name = fmt::format("map{}", readings);
  Rng rng(readings);
  const Truth truth = scene.draw(rng);
  const Survey survey = measure(truth, scattered(*scene.water, readings, rng), rng);
  const auto model =
      fitter({"thesis"}, scene.water)->fit({survey.positions}, survey.values, nullptr);
  std::array<Raster, 2> maps;
  report(name + "_s", 5,
         [&] { return seconds([&] { maps = predict_map(*model, *scene.water); }); });
  fmt::print("{}_length_m {}\n", name, model->summary().length_scale_m);

  std::vector<double> answers;
  for (const std::uint32_t cell : scene.water->water_cells()) {
    answers.insert(answers.end(), {maps[0].values[cell], maps[1].values[cell]});
  }
  save(folder / (name + ".positions"), survey.positions);
  save(folder / (name + ".values"), survey.values);
  save(folder / (name + ".answers"), answers);
}

std::vector<Sample> samples_of(const Scene& scene, std::span<const Point> positions,
                               std::size_t parameters, Rng& rng) {
  std::vector<Sample> samples;
  for (const Point position : positions)
    samples.push_back({position, 1.0 * samples.size(), {}, "boat"});
  for (std::size_t parameter = 0; parameter < parameters; ++parameter) {
    const Truth truth = scene.draw(rng);
    for (Sample& sample : samples)
      sample.values.push_back(truth(sample.position) + 0.01 * rng.normal());
  }
  return samples;
}

/// With a duration, `horizon` does not retire a boat that has made its share of the stops.
const MissionGoal kGoal{.must_return = false, .duration_s = 1e6, .stop_spacing_m = 500};

/// One boat whose region is the whole lake, and who is told of the samples one by one.
class Decisions {
 public:
  Decisions(const Water& water, const Choice& planner, std::span<const Sample> samples,
            std::size_t known)
      : samples_(samples),
        session_(PlanningSession::open({.area = SurveyArea::of_water(water),
                                        .goal = kGoal,
                                        .parameters = samples[0].values.size(),
                                        .planner = planner})
                     .value()) {
    decide(known);
  }

  /// Adds that many samples, and returns the end of the boat's new route.
  Point decide(std::size_t added = 1) {
    const auto news = samples_.subspan(std::exchange(known_, known_ + added), added);
    const Point here = news.back().position;
    const BoatView boat{.name = "boat",
                        .position = here,
                        .home = here,
                        .range_left_m = 3e4,
                        .asking = true,
                        .task = FollowRoute{{{here}}}};
    const CheckedPlan checked = session_
                                    ->plan({.number = known_,
                                            .new_samples = {news.begin(), news.end()},
                                            .boats = {boat},
                                            .memory = memory_})
                                    .value();
    memory_ = checked.plan.memory;
    return std::get<FollowRoute>(checked.plan.assignments.at(0).task).waypoints.back().position;
  }

 private:
  std::span<const Sample> samples_;
  std::size_t known_ = 0;
  std::string memory_;
  std::unique_ptr<PlanningSession> session_;
};

void time_decision(const Scene& scene, int seed, const Folder& folder) {
  constexpr std::size_t kSamples = 50;
  const std::string name = fmt::format("decision{}", seed);
  Rng rng(seed);
  const std::vector<Point> positions = scattered(*scene.water, kSamples, rng);
  const std::vector<Sample> samples = samples_of(scene, positions, 4, rng);
  // With no adaptation the route ends at the goal itself, and so can be scored.
  const Choice planner{"thesis-coupled", {{"adaptation", "none"}}};
  Point goal;
  report(name + "_s", 9, [&] {
    Decisions decisions(scene.water, planner, samples, kSamples - 1);
    return seconds([&] { goal = decisions.decide(); });
  });
  std::vector<double> values;
  for (const Sample& sample : samples)
    values.insert(values.end(), sample.values.begin(), sample.values.end());
  save(folder / (name + ".positions"), positions);
  save(folder / (name + ".values"), values);
  save(folder / (name + ".goal"), std::vector{goal});
}

/// The mean of many decisions, each after one more reading along a track. There are enough of them
/// to take in the rebuild that follows each growth of 1,000 readings by an eighth.
void time_growth(const Scene& scene, const std::string& planner, std::size_t readings) {
  constexpr std::size_t kDecisions = 130;
  Rng rng(1);
  const double step_m = 1e5 / static_cast<double>(readings);
  const std::vector<Sample> samples =
      samples_of(scene, dense_track(*scene.water, readings + kDecisions, step_m, rng), 1, rng);
  Decisions decisions(scene.water, {planner}, samples, readings);
  const double total_s = seconds([&] {
    for (std::size_t decision = 0; decision < kDecisions; ++decision) decisions.decide();
  });
  fmt::print("{}{}_s {}\n", planner, readings, total_s / kDecisions);
}

void save_lake(const WaterMap& water, const Folder& folder) {
  std::vector<Point> centres;
  std::vector<double> navigable;
  for (const std::uint32_t cell : water.water_cells()) {
    centres.push_back(water.grid().centre(cell));
    navigable.push_back(water.is_navigable(centres.back()) ? 1 : 0);
  }
  save(folder / "cells", centres);
  save(folder / "navigable", navigable);
  const Point extent = water.bounds().max - water.bounds().min;
  fmt::print("size_m {}\n", std::max(extent.x, extent.y));
}

}  // namespace
}  // namespace flotilla::scenes

int main(int argc, char** argv) {
  using namespace flotilla::scenes;
  if (argc < 2) return 2;
  // The built-in lake has as many cells at 2.3 m as Ypacaraí has at 10 m.
  const Scene scene = shekel(argc > 2 ? open_water(argv[2], 10) : open_water({}, 2.3));
  save_lake(*scene.water, argv[1]);
  for (const int seed : {1, 2, 3}) time_decision(scene, seed, argv[1]);
  for (const std::size_t readings : {50, 500}) time_map(scene, readings, argv[1]);
  for (const char* planner : {"horizon", "thesis-coupled"}) {
    for (const std::size_t readings : {1000, 10'000, 100'000})
      time_growth(scene, planner, readings);
  }
}
