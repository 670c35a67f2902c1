#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/model/fitter.hpp"
#include "core/model/prior.hpp"
#include "planners/horizon/regions.hpp"
#include "planners/horizon/route/order.hpp"
#include "planners/horizon/route/route.hpp"
#include "planners/parts/routing.hpp"
#include "tests/planners/fleet_loop.hpp"

namespace flotilla::horizon {
namespace {

using test::island_lake;

CellList all_of(const Cells& cells) {
  CellList all(cells.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

TEST(HorizonRoute, AWaypointOutOfRangeGoesToTheNearestPointOfTheEllipse) {
  // Range 500 between foci 300 apart: the minor semi-axis is 200.
  const BoatView boat{"a", {850, 100}, {1150, 100}};
  Route route(*island_lake(), boat, {1, 500, 1}, {{980, 150}});
  route.move_towards(Path{{1000, 500}});
  EXPECT_LT(distance_m(route.waypoints()[0], {1000, 300}), 2);
}

TEST(HorizonRoute, OncePulledTautItsLengthIsThatOfTheWayThroughWater) {
  const WaterMap& water = *island_lake();
  const BoatView boat{"a", {100, 100}, {100, 100}};
  constexpr double kLengthM = 5000;
  Route route(water, boat, {3, kLengthM, 1}, {{900, 900}, {1600, 200}, {1100, 200}});
  Rng rng(1);
  for (int move = 0; move < 100; ++move) {
    Path wanted(route.waypoints().begin(), route.waypoints().end());
    for (Point& place : wanted) place = place + unit_vector(rng.uniform(0, 7)) * 120;
    route.move_towards(wanted);
    route.pull_taut();
    route.two_opt();
    double routed_m = 0;
    for (std::size_t leg = 0; leg <= wanted.size(); ++leg) {
      const Path path = route.leg_path(leg);
      for (std::size_t i = 1; i < path.size(); ++i)
        ASSERT_TRUE(water.is_clear(path[i - 1], path[i]));
      routed_m += path_length_m(path);
    }
    ASSERT_NEAR(kLengthM - route.spare_m(), routed_m, 1e-6);
    ASSERT_LT(routed_m, 1.03 * kLengthM);
  }
}

TEST(HorizonRoute, TwoOptUndoesACrossing) {
  const BoatView boat{"a", {850, 100}, {850, 100}};
  Route route(*island_lake(), boat, {3, 2000, 1}, {{1150, 400}, {1150, 100}, {850, 400}});
  route.two_opt();
  EXPECT_NEAR(route.spare_m(), 800, 1e-6);
}

TEST(HorizonRoute, AnOrderHasItsNumberOfStopsAndEndsAtOne) {
  const BoatView boat{"a", {100, 600}, {100, 600}};
  const Route route(*island_lake(), boat, {4, 5000, 1},
                    {{900, 600}, {1000, 600}, {1000, 300}, {200, 100}});
  for (std::size_t stops = 1; stops < 12; ++stops) {
    const FollowRoute order = order_for(route, 3, stops);
    EXPECT_EQ(stops_of(order).size(), stops);
    EXPECT_EQ(stops_of(order).back(), route.waypoints()[2]);
  }
}

TEST(HorizonRegions, ShareTheDemandByRangeWhereverBoatsLaunch) {
  const WaterMap& water = *island_lake();
  const Cells cells(water, {100, 100}, 2000);
  std::vector<double> demand(cells.size());
  for (std::size_t cell = 0; cell < cells.size(); ++cell)
    demand[cell] = cells.centre(cell).x > 1000 ? 3 : 1;
  const double total = std::accumulate(demand.begin(), demand.end(), 0.0);
  for (const double step_rad : {0.0, 1.2}) {
    std::vector<Claim> claims;
    for (int boat = 1; boat <= 5; ++boat)
      claims.push_back({water.shore_point(boat * step_rad), {}, 1000.0 * boat});
    const std::vector<CellList> regions =
        divide_by_range(water, cells, all_of(cells), demand, claims);
    CellList given;
    for (std::size_t boat = 0; boat < claims.size(); ++boat) {
      double own = 0;
      for (const std::size_t cell : regions[boat]) own += demand[cell];
      EXPECT_NEAR(own / total, claims[boat].range_m / 15'000, 0.002);
      given.insert(given.end(), regions[boat].begin(), regions[boat].end());
    }
    std::ranges::sort(given);
    EXPECT_EQ(given, all_of(cells));
  }
}

TEST(HorizonRegions, TheNearestSeedIsTheNearestThroughWater) {
  const WaterMap& water = *island_lake();
  const Cells cells(water, {100, 100}, 500);
  const Path seeds{{1280, 100}, {1900, 700}};  // The first is behind the peninsula.
  const std::vector<int> owners = nearest_seeds(water, cells, all_of(cells), seeds);
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    const Point centre = water.nearest_navigable(cells.centre(cell), 0);
    const double lead_m =
        water.route_length_m(centre, seeds[1]) - water.route_length_m(centre, seeds[0]);
    if (std::abs(lead_m) < 100) continue;
    EXPECT_EQ(owners[cell], lead_m > 0 ? 0 : 1) << centre.x << ", " << centre.y;
  }
}

TEST(HorizonPrior, KrigesAsTheModelWithTheSameKernelPredicts) {
  const auto fitter =
      make_model_fitter({"thesis", {{"length_scale_m", "400"}}}, island_lake()).value();
  const Path places{{900, 500}, {800, 300}, {1100, 450}, {950, 800}, {1200, 200}};
  const std::vector<double> values{1, -1, 1, -1};  // Already standardised.
  const auto model = fitter->fit({std::span(places).subspan(1)}, values, nullptr);
  const Prediction prediction = model->predict({std::span(places).first(1)});
  const Kriging kriging = prior_of(*model)->krige_first({places});
  EXPECT_NEAR(std::inner_product(values.begin(), values.end(), kriging.weights.begin(), 0.0),
              prediction.mean[0], 1e-9);
  EXPECT_NEAR(kriging.variance, std::pow(prediction.sd[0], 2) + 0.01, 1e-9);
}

}  // namespace
}  // namespace flotilla::horizon
