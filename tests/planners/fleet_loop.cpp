#include "tests/planners/fleet_loop.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace flotilla::test {
namespace {

Path rectangle(Point low, Point high) { return {low, {high.x, low.y}, high, {low.x, high.y}}; }

}  // namespace

std::shared_ptr<const WaterMap> island_lake() {
  const Path shore{{0, 0},    {1300, 0}, {1300, 600},  {1420, 600},
                   {1420, 0}, {2000, 0}, {2000, 1200}, {0, 1200}};
  static const auto kLake = WaterMap::build({.water = {{shore, {rectangle({400, 400}, {750, 800})}},
                                                       {rectangle({2200, 0}, {2500, 300})}},
                                             .keep_out = {{rectangle({1600, 800}, {1800, 1000})}}})
                                .value();
  return kLake;
}

std::vector<double> true_values(Point position) {
  return {7 + std::sin(position.x / 400) + std::cos(position.y / 500),
          100 / (1 + std::pow(distance_m(position, {1000, 900}) / 600, 2))};
}

PlanningSetup setup_for(Choice planner, bool must_return) {
  return {.area = SurveyArea::of_water(island_lake()),
          .goal = {.must_return = must_return, .threshold = 7.5, .stop_spacing_m = 250},
          .parameters = 2,
          .planner = std::move(planner),
          .seed = 1};
}

FleetLoop::FleetLoop(PlanningSetup setup) : setup_(std::move(setup)) { restart(); }

BoatView& FleetLoop::join(const std::string& name, double angle_rad, double range_m) {
  const Point home = setup_.area->map()->shore_point(angle_rad);
  const BoatView view{name, home, home, range_m, 2, 10};
  return (boats[name] = {view, time_s, {home}}).view;
}

void FleetLoop::restart() {
  auto opened = PlanningSession::open(setup_);
  ASSERT_TRUE(opened) << opened.error().message;
  session_ = std::move(*opened);
  samples_sent_ = 0;
}

void FleetLoop::run(std::size_t until_samples) {
  constexpr int kMostEvents = 5000;
  for (int event = 0; samples.size() < until_samples && !testing::Test::HasFailure(); ++event) {
    ASSERT_LT(event, kMostEvents) << "the mission does not end";
    double next_s = HUGE_VAL;
    for (const auto& [name, boat] : boats) next_s = std::min(next_s, boat.due_s);
    if (std::isinf(next_s)) return;
    time_s = next_s;
    bool asked = false;
    for (auto& [name, boat] : boats) {
      if (boat.due_s == time_s) advance(boat);
      asked = asked || boat.view.asking;
    }
    if (asked) plan();
  }
}

/// Takes the boat to its next waypoint. A route's last waypoint stays in the task, as a record.
void FleetLoop::advance(Boat& boat) {
  BoatView& view = boat.view;
  auto* route = std::get_if<FollowRoute>(&view.task);
  if (route == nullptr) {
    view.asking = true;
    return;
  }
  const Waypoint reached = route->waypoints.front();
  view.range_left_m -= distance_m(view.position, reached.position);
  view.position = reached.position;
  boat.track.push_back(view.position);
  if (reached.stop) samples.push_back({view.position, time_s, field(view.position), view.name});
  view.asking = route->waypoints.size() == 1;
  if (view.asking) return;
  route->waypoints.erase(route->waypoints.begin());
  accept(boat, Task(view.task));
}

void FleetLoop::plan() {
  PlanJob job{jobs_++, {samples.begin() + samples_sent_, samples.end()}, {}, memory_, time_s};
  samples_sent_ = samples.size();
  if (most_stops) job.stops_left = *most_stops - static_cast<int>(samples.size());
  std::vector<Boat*> working;
  for (auto& [name, boat] : boats) {
    if (boat.retired) continue;
    working.push_back(&boat);
    job.boats.push_back(boat.view);
    const auto* route = std::get_if<FollowRoute>(&boat.view.task);
    if (!most_stops || route == nullptr || boat.view.asking) continue;
    *job.stops_left -=
        static_cast<int>(std::ranges::count(route->waypoints, true, &Waypoint::stop));
  }
  const Result<CheckedPlan> checked = session_->plan(job);
  ASSERT_TRUE(checked) << checked.error().message;
  memory_ = checked->plan.memory;
  warnings.insert(warnings.end(), checked->warnings.begin(), checked->warnings.end());
  for (const auto& [index, task] : checked->plan.assignments) accept(*working.at(index), task);
  for (const Boat* boat : working) ASSERT_FALSE(boat->view.asking) << boat->view.name;
}

void FleetLoop::accept(Boat& boat, const Task& task) {
  BoatView& view = boat.view;
  const WaterMap& water = *setup_.area->map();
  view.task = task;
  view.asking = false;
  boat.due_s = HUGE_VAL;
  // Tracking a level is steered on board, and lasts until the boat's range is spent.
  boat.retired = std::holds_alternative<Retire>(task) || std::holds_alternative<TrackLevel>(task);
  if (const auto* hold = std::get_if<Hold>(&task); hold != nullptr && hold->duration_s > 0) {
    boat.due_s = time_s + hold->duration_s;
  }
  const auto* route = std::get_if<FollowRoute>(&task);
  if (route == nullptr) return;
  ASSERT_FALSE(route->waypoints.empty());
  Path path{view.position};
  for (const Waypoint& next : route->waypoints) {
    const bool leaves_margin = !water.is_navigable(path.back()) && path.size() == 1;
    EXPECT_TRUE(leaves_margin || water.is_clear(path.back(), next.position))
        << view.name << " from " << path.back().x << ", " << path.back().y << " to "
        << next.position.x << ", " << next.position.y;
    path.push_back(next.position);
  }
  const double home_m = setup_.goal.must_return ? water.route_length_m(path.back(), view.home) : 0;
  EXPECT_LE(path_length_m(path) + home_m, view.range_left_m + 1e-6) << view.name;
  boat.due_s = time_s + distance_m(path[0], path[1]) / view.speed_mps +
               (route->waypoints[0].stop ? view.dwell_s : 0);
}

double FleetLoop::gap_m() const {
  double total_m2 = 0;
  double count = 0;
  for (const Point place : setup_.area->map()->spread_points(300)) {
    if (setup_.area->map()->part_of(place) != 0) continue;
    double least_m = HUGE_VAL;
    for (const Sample& sample : samples)
      least_m = std::min(least_m, distance_m(place, sample.position));
    total_m2 += least_m * least_m;
    ++count;
  }
  return std::sqrt(total_m2 / count);
}

}  // namespace flotilla::test
