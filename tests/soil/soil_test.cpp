#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "core/land/roadmap.hpp"
#include "core/land/survey_area.hpp"
#include "planners/parts/routing.hpp"
#include "planners/session/learning_curve.hpp"
#include "planners/soil/min_max_tours.hpp"

namespace flotilla {
namespace {

/// 1 km square.
std::shared_ptr<const WaterMap> farm() {
  static const auto map =
      WaterMap::build(
          {.water = {{{{0, 0}, {1000, 0}, {1000, 1000}, {0, 1000}}}}, .shore_margin_m = 2})
          .value();
  return map;
}

Terrain terrain_of(const std::function<double(Point)>& height_m) {
  Terrain terrain{{"", "", {{0, 1000}, 10, 100, 100}, {}}, 5, 2000};
  const Grid& grid = terrain.elevation.grid;
  for (std::size_t cell = 0; cell < grid.size(); ++cell)
    terrain.elevation.values.push_back(static_cast<float>(height_m(grid.centre(cell))));
  return terrain;
}

TEST(Terrain, APlaneCostsItsLengthAndItsClimb) {
  const Terrain plane = terrain_of([](Point at) { return 0.15 * at.x + 0.2 * at.y; });
  EXPECT_NEAR(plane.cost_m({100, 100}, {400, 500}), std::hypot(500, 125) + 5 * 125, 0.01);
  // Its slope is 14.04°.
  EXPECT_TRUE(plane.steeper_than(14.1)->empty());
  EXPECT_NEAR(area_m2(*plane.steeper_than(14)), 1e6, 1);
}

TEST(Terrain, AStepOfOneCellIsAsSteepAsItIs) {
  const Terrain step = terrain_of([](Point at) { return at.x > 500 ? 4 : 0; });  // 21.8°.
  EXPECT_NEAR(area_m2(*step.steeper_than(20)), 20 * 1000, 1);
}

TEST(Roadmap, GoesRoundAHillAtAboutTheLeastCost) {
  // The best way is level: tangents to the cone's foot, and the arc between them.
  constexpr double kRadiusM = 200;
  const Terrain cone = terrain_of(
      [](Point at) { return std::max(0.0, 0.3 * (kRadiusM - distance_m(at, {500, 500}))); });
  const double least_m =
      2 * std::sqrt(400 * 400 - kRadiusM * kRadiusM) + 2 * kRadiusM * std::asin(kRadiusM / 400);
  const Roadmap roadmap(*farm(), cone);
  const Path ends{{100, 500}, {900, 500}};
  const Path way = roadmap.route(ends[0], ends[1]).value();
  double cost_m = 0;
  for (std::size_t i = 1; i < way.size(); ++i) cost_m += cone.cost_m(way[i - 1], way[i]);
  EXPECT_NEAR(cost_m, least_m, 0.02 * least_m);
  EXPECT_NEAR(roadmap.costs_m(ends[0], ends)[1], 1.015 * cost_m, 0.015 * cost_m);
}

TEST(SurveyArea, GivesEachVehicleItsOwnWorkspace) {
  const Polygon barn{{{400, 0}, {600, 0}, {600, 600}, {400, 600}}};
  const Point by_the_barn{401, 300};
  const auto area = SurveyArea::build(farm(), {.sites = {{100, 100}, by_the_barn, {500, 300}},
                                               .site_radius_m = 10,
                                               .areas = {{farm()->spec().water, {barn}}},
                                               .area_of = {{"rover", 0}}})
                        .value();
  const Workspace& rover = area->workspace_of("rover");
  const Workspace& drone = area->workspace_of("drone");
  const Path beyond{{900, 100}};
  EXPECT_DOUBLE_EQ(drone.travel_costs_m({100, 100}, beyond)[0], 800);
  EXPECT_NEAR(rover.travel_costs_m({100, 100}, beyond)[0], 2 * std::hypot(300, 500) + 200, 10);

  EXPECT_FALSE(drone.may_stop_anywhere());
  EXPECT_TRUE(drone.stop_for({500, 300}));
  EXPECT_FALSE(rover.stop_for({500, 300}));
  const Point stop = rover.stop_for(by_the_barn).value();
  EXPECT_TRUE(rover.is_navigable(stop) && rover.place_measured_at(stop) == by_the_barn);

  const auto lake = SurveyArea::of_water(farm());
  EXPECT_EQ(&lake->workspace_of("boat"), farm().get());
  EXPECT_TRUE(lake->workspace_of("boat").may_stop_anywhere());
}

TEST(Roadmap, FindsAPassThatItsPointsMiss) {
  WaterSpec spec = farm()->spec();
  spec.keep_out = {{{{300, -5}, {700, -5}, {700, 100}, {300, 100}}},
                   {{{300, 106}, {700, 106}, {700, 1005}, {300, 1005}}}};
  const auto walled = WaterMap::build(spec).value();
  const Terrain flat = terrain_of([](Point) { return 0; });
  const Path ends{{100, 900}, {900, 900}};
  EXPECT_NEAR(Roadmap(*walled, flat).costs_m(ends[0], ends)[1],
              walled->route_length_m(ends[0], ends[1]), 1);
}

soil::TourProblem problem_of(const Path& sites, const std::vector<double>& speeds_mps) {
  soil::TourProblem problem{.utility = std::vector<double>(sites.size(), 1),
                            .visits = sites.size()};
  std::vector<double> from_home_m;
  auto between_m = std::make_shared<std::vector<double>>();
  for (const Point site : sites) {
    from_home_m.push_back(length_m(site));
    for (const Point other : sites) between_m->push_back(distance_m(site, other));
  }
  for (const double speed_mps : speeds_mps)
    problem.salesmen.push_back({from_home_m, from_home_m, between_m, 0, HUGE_VAL, speed_mps});
  return problem;
}

double round_trip_m(const Path& sites, std::span<const int> tour) {
  Path way{{0, 0}};
  for (const int site : tour) way.push_back(sites[site]);
  way.emplace_back();
  return path_length_m(way);
}

TEST(MinMaxTours, MatchAnExhaustiveSearch) {
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    Rng rng(seed);
    Path sites(6);
    for (Point& site : sites) site = {rng.uniform(-500, 500), rng.uniform(-500, 500)};
    std::vector<int> order(sites.size());
    std::iota(order.begin(), order.end(), 0);
    const auto longest_s = [&](std::span<const int> slow, std::span<const int> fast) {
      return std::max(round_trip_m(sites, slow), round_trip_m(sites, fast) / 1.5);
    };
    double best_s = HUGE_VAL;
    do {
      for (std::size_t cut = 0; cut <= order.size(); ++cut)
        best_s =
            std::min(best_s, longest_s(std::span(order).first(cut), std::span(order).subspan(cut)));
    } while (std::ranges::next_permutation(order).found);

    const soil::TourSet tours = soil::min_max_tours(problem_of(sites, {1, 1.5}), 100, rng);
    std::vector<int> visited = tours[0];
    visited.insert(visited.end(), tours[1].begin(), tours[1].end());
    EXPECT_TRUE(std::ranges::is_permutation(visited, order));
    EXPECT_LE(longest_s(tours[0], tours[1]), 1.01 * best_s) << "seed " << seed;
  }
}

TEST(MinMaxTours, TheWeightChoosesBetweenWorthAndTravelWithinTheRange) {
  soil::TourProblem problem = problem_of({{900, 0}, {10, 0}}, {1});
  problem.utility = {2, 1};
  problem.visits = 1;
  Rng rng(1);
  EXPECT_EQ(soil::min_max_tours(problem, 20, rng), soil::TourSet{{0}});
  problem.error_weight = 0;
  EXPECT_EQ(soil::min_max_tours(problem, 20, rng), soil::TourSet{{1}});
  problem.error_weight = 1;
  problem.salesmen[0].range_m = 1000;
  EXPECT_EQ(soil::min_max_tours(problem, 20, rng), soil::TourSet{{1}});
}

/// A planning session on given sites, whose boats stay where they are put.
class Survey {
 public:
  Survey(Choice planner, const Path& sites)
      : session_(
            PlanningSession::open(
                {.area = SurveyArea::build(farm(), {.sites = sites, .site_radius_m = 5}).value(),
                 .planner = std::move(planner),
                 .sites = sites})
                .value()) {}

  void join(const std::string& name, Point position) {
    boats.push_back({.name = name,
                     .position = position,
                     .home = position,
                     .range_left_m = 1e4,
                     .asking = true});
  }

  void plan(std::vector<Sample> samples = {}) {
    const Plan plan = session_->plan({0, std::move(samples), boats, memory_, 1}).value().plan;
    memory_ = plan.memory;
    for (const Assignment& assignment : plan.assignments) {
      boats[assignment.boat].task = assignment.task;
      boats[assignment.boat].asking = false;
    }
  }

  [[nodiscard]] Point goal(std::size_t boat) const { return stops_of(boats[boat].task).at(0); }

  std::vector<BoatView> boats;

 private:
  std::unique_ptr<PlanningSession> session_;
  std::string memory_;
};

TEST(Auction, StartsAgainWhenABoatJoins) {
  const Point near{500, 500};
  const Point far{100, 100};
  Survey survey({"auction"}, {near, far});
  survey.join("a", {600, 600});
  survey.plan();
  EXPECT_EQ(survey.goal(0), near);

  survey.join("b", {510, 510});
  survey.plan();
  EXPECT_EQ(survey.goal(0), far);
  EXPECT_EQ(survey.goal(1), near);
}

TEST(Selection, KeepsARoundApartThoughTheDoubtIsInOneCorner) {
  const Path sites{{950, 950}, {930, 950}, {950, 930}, {600, 500}, {110, 100}};
  std::vector<Sample> samples;
  for (const double x : {50, 150, 250}) {
    for (const double y : {50, 150, 250}) samples.push_back({{x, y}, 0, {x + y + x * y / 200}});
  }
  const auto goals_in_corner = [&](OptionValues options) {
    options["sites_each"] = "1";
    Survey survey({"auction", options}, sites);
    survey.join("a", {500, 100});
    survey.join("b", {100, 500});
    survey.plan(samples);
    return (survey.goal(0).x > 900 ? 1 : 0) + (survey.goal(1).x > 900 ? 1 : 0);
  };
  EXPECT_EQ(goals_in_corner({{"select", "error"}, {"suppress_m", "0"}}), 2);
  EXPECT_EQ(goals_in_corner({{"select", "error"}}), 1);
  EXPECT_EQ(goals_in_corner({{"select", "entropy"}, {"suppress_m", "0"}}), 1);
}

TEST(LearningCurve, StopsOnceSamplesHarmAndKeepsTheModelFromBefore) {
  Rng rng(3);
  const auto sample = [&](double error) {
    const Point at{rng.uniform(0, 1000), rng.uniform(0, 1000)};
    return Sample{at, 1, {std::sin(at.x / 200) + std::cos(at.y / 150) + error}};
  };
  std::vector<Sample> samples;
  std::vector<Sample> judges;
  while (judges.size() < 20) judges.push_back(sample(0));
  while (samples.size() < 70) samples.push_back(sample(samples.size() < 30 ? 0 : 3));
  const auto curve_by = [&](const CalibrationRule& rule) {
    LearningCurve curve({make_model_fitter({"default"}, farm()).value(), {ParameterTraits{}}},
                        rule);
    curve.extend(samples, judges);
    return curve;
  };
  const LearningCurve curve = curve_by({.check_every = 10, .patience = 20});
  EXPECT_EQ(curve.best(0).samples, 30U);
  EXPECT_EQ(curve.best(0).models[0]->summary().readings, 30U);
  EXPECT_GT(curve.best(0).r2[0], 0.95);
  EXPECT_EQ(curve.stop_at(), 50U);
  EXPECT_EQ(curve_by({.check_every = 30, .target_r2 = 0.95}).stop_at(), 30U);
  EXPECT_EQ(curve_by({.check_every = 30}).stop_at(), std::nullopt);
}

}  // namespace
}  // namespace flotilla
