#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <sstream>

#include "core/model/fitter.hpp"
#include "core/optimise/nsga2.hpp"
#include "planners/parts/acquisition.hpp"
#include "planners/parts/fusion.hpp"
#include "planners/parts/routing.hpp"
#include "planners/parts/rrt_star.hpp"
#include "planners/parts/shares.hpp"
#include "planners/parts/tours.hpp"
#include "planners/session/sample_models.hpp"
#include "tests/planners/fleet_loop.hpp"
#include "tests/support/process.hpp"

namespace flotilla::test {
namespace {

TEST(Acquisition, MatchesQuadratureInScipy) {
  const Outcome reference =
      run({python(), source_dir() / "tests/planners/acquisition_reference.py"});
  ASSERT_EQ(reference.status, 0) << reference.output;
  std::istringstream lines(reference.output);
  int cases = 0;
  for (double gain = 0, sd = 0; lines >> gain >> sd; ++cases) {
    for (const auto function : {probability_of_improvement, expected_improvement,
                                scaled_expected_improvement, max_value_entropy}) {
      double expected = 0;
      lines >> expected;
      EXPECT_NEAR(function(gain, sd) / expected, 1, 1e-8) << gain << ", " << sd;
    }
  }
  EXPECT_EQ(cases, 6);
}

TEST(Acquisition, IsFiniteFarIntoBothTails) {
  for (const auto function : {probability_of_improvement, expected_improvement,
                              scaled_expected_improvement, max_value_entropy}) {
    for (const double gain : {-1e6, -37.5, -36.9, 9.0, 40.0, 1e6}) {
      for (const double sd : {0.0, 1e-9, 1.0}) {
        EXPECT_THAT(function(gain, sd), testing::AllOf(testing::Ge(0), testing::Lt(HUGE_VAL)));
      }
    }
  }
}

/// The second cost of ZDT1, 2 or 3 (Zitzler, Deb and Thiele, 2000). On the true front g is 1.
double zdt(int number, double first, double g) {
  const double ratio = first / g;
  if (number == 2) return g * (1 - ratio * ratio);
  const double ripple = number == 3 ? ratio * std::sin(10 * std::numbers::pi * first) : 0;
  return g * (1 - std::sqrt(ratio) - ripple);
}

class Zdt : public testing::TestWithParam<int> {};

TEST_P(Zdt, Nsga2ReachesTheKnownFront) {
  constexpr int kGenes = 30;
  Nsga2Problem problem{std::vector<double>(kGenes, 0), std::vector<double>(kGenes, 1)};
  problem.evaluate = [](std::span<Individual> batch) {
    for (Individual& one : batch) {
      double g = 1;
      for (int i = 1; i < kGenes; ++i) g += 9 * one.genes[i] / (kGenes - 1);
      one.costs = {one.genes[0], zdt(GetParam(), one.genes[0], g)};
    }
  };
  Rng rng(1);
  const std::vector<Individual> found = nsga2(
      problem, {.population = 100, .generations = 250, .mutation_probability = 1.0 / kGenes}, rng);

  // Inverted generational distance: small only if the whole front is both reached and covered.
  double total = 0;
  double count = 0;
  double lowest = HUGE_VAL;
  for (int i = 0; i <= 500; ++i) {
    const Point ideal{i / 500.0, zdt(GetParam(), i / 500.0, 1)};
    if (ideal.y >= lowest) continue;
    lowest = ideal.y;
    double least = HUGE_VAL;
    for (const Individual& one : found)
      least = std::min(least, distance_m(ideal, {one.costs[0], one.costs[1]}));
    total += least;
    ++count;
  }
  RecordProperty("igd", std::to_string(total / count));
  EXPECT_LT(total / count,
            0.007);  // 100 evenly spread points on the front itself give about 0.004.
}

INSTANTIATE_TEST_SUITE_P(OneToThree, Zdt, testing::Values(1, 2, 3));

TEST(Routing, StopsAreSpacedAlongThePathRoundCorners) {
  const FollowRoute route = stops_along(Path{{0, 0}, {30, 0}, {30, 20}}, 20);
  const std::vector<std::pair<Point, bool>> expected{
      {{20, 0}, true}, {{30, 0}, false}, {{30, 10}, true}, {{30, 20}, true}};
  ASSERT_EQ(route.waypoints.size(), expected.size());
  for (std::size_t i = 0; i < expected.size(); ++i) {
    EXPECT_LT(distance_m(route.waypoints[i].position, expected[i].first), 1e-9);
    EXPECT_EQ(route.waypoints[i].stop, expected[i].second);
  }
}

TEST(RrtStar, FindsAClearWayNearlyAsShortAsTheGraphDoes) {
  const WaterMap& water = *island_lake();
  const Point from{1200, 100};
  const Point to{1500, 100};
  Rng rng(3);
  const Path way = rrt_star(water, from, to, 1000, rng).value();
  EXPECT_TRUE(way.front() == from && way.back() == to);
  for (std::size_t i = 1; i < way.size(); ++i) EXPECT_TRUE(water.is_clear(way[i - 1], way[i]));
  EXPECT_LT(path_length_m(way), 1.15 * water.route_length_m(from, to));
  EXPECT_FALSE(rrt_star(water, from, {2300, 100}, 50, rng));
}

/// A request over `island_lake`, with boats at the given places and 20 samples.
struct Scene {
  explicit Scene(const std::vector<Point>& positions, Rng rng = Rng(4)) {
    for (const Point position : positions) boats.push_back({"", position, position, 1e4});
    for (int i = 0; i < 20; ++i) {
      const Point place = random_place(*island_lake(), positions[0], rng);
      models.add({{place, 0, true_values(place)}});
    }
    request.boats = boats;
    request.samples = models.samples();
  }

  std::vector<BoatView> boats;
  SampleModels models{make_model_fitter({"thesis"}, island_lake()).value(), 2};
  MissionGoal goal{.must_return = false, .stop_spacing_m = 250};
  std::string memory;
  PlanRequest request{.water = *island_lake(),
                      .goal = goal,
                      .models = models,
                      .memory = memory,
                      .extremes = models.extremes()};
};

TEST(Partition, APeninsulaDividesRegionsThroughWaterButNotEuclideanOnes) {
  const Scene scene({{1250, 50}, {1900, 50}});
  const Point behind_peninsula{1450, 50};
  const Partition water(scene.request, Partition::Kind::kWater);
  const Partition euclidean(scene.request, Partition::Kind::kEuclidean);
  EXPECT_FALSE(water.region(0).contains(behind_peninsula));
  EXPECT_TRUE(water.region(1).contains(behind_peninsula));
  EXPECT_TRUE(euclidean.region(0).contains(behind_peninsula));
  EXPECT_FALSE(euclidean.region(1).contains(behind_peninsula));
}

TEST(Partition, ABoatHemmedInByOthersStillFindsTheBestOfItsOwnWater) {
  const Scene scene({{200, 200}, {196, 200}, {204, 200}, {200, 196}, {200, 204}});
  const Partition partition(scene.request, Partition::Kind::kWater);
  const Objective eastward = [](std::span<const Point> places) {
    std::vector<double> values;
    for (const Point place : places) values.push_back(place.x);
    return values;
  };
  Rng rng(5);
  EXPECT_NEAR(best_place(partition.region(0), eastward, rng).x, 201.5, 0.5);
}

TEST(BestPlace, IsWithinOnePercentOfTheBestCell) {
  const WaterMap& water = *island_lake();
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    Rng rng(seed);
    const Scene scene({random_place(water, {100, 100}, rng), random_place(water, {100, 100}, rng)},
                      rng);
    const Partition partition(scene.request, Partition::Kind::kWater);
    const Region region = partition.region(0);
    const Objective sum =
        coupled({Acquisition(scene.request, 0, {}, rng), Acquisition(scene.request, 1, {}, rng)});
    std::vector<Point> cells;
    for (const std::uint32_t cell : water.water_cells()) {
      if (region.contains(water.grid().centre(cell))) cells.push_back(water.grid().centre(cell));
    }
    const Point goal = best_place(region, sum, rng);
    EXPECT_TRUE(region.contains(goal));
    EXPECT_GE(sum({&goal, 1})[0], 0.99 * std::ranges::max(sum(cells))) << seed;
  }
}

TEST(Shares, AreInProportionToRangeAndLieNearTheirBoats) {
  Scene scene({{1900, 100}, {100, 600}});
  scene.boats[1].range_left_m *= 3;
  std::vector<Point> places(island_lake()->nodes().begin(), island_lake()->nodes().end());
  std::erase_if(places, [](Point place) { return place.x > 2100; });
  const auto shares = shares_by_range(*island_lake(), places, scene.boats);
  EXPECT_NEAR(shares[0].size(), places.size() / 4.0, 1);
  EXPECT_EQ(shares[0].size() + shares[1].size(), places.size());
  EXPECT_GT(std::ranges::min(shares[0], {}, &Point::x).x, 1200);
}

}  // namespace
}  // namespace flotilla::test
