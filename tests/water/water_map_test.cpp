#include "core/water/water_map.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <numbers>

#include "core/rng.hpp"
#include "core/water/local_frame.hpp"

namespace flotilla {
namespace {

using ::testing::HasSubstr;
using MapPointer = std::shared_ptr<const WaterMap>;

Path rectangle(double west, double south, double east, double north) {
  return {{west, south}, {east, south}, {east, north}, {west, north}};
}

MapPointer built(WaterSpec spec) { return WaterMap::build(std::move(spec)).value(); }

std::string refusal(WaterSpec spec) {
  const auto map = WaterMap::build(std::move(spec));
  return map ? "accepted" : map.error().message;
}

/// A kilometre square, with a wall from its south shore to 200 m short of the north.
WaterSpec walled_lake() {
  return {.water = {{{{0, 0},
                      {490, 0},
                      {490, 800},
                      {510, 800},
                      {510, 0},
                      {1000, 0},
                      {1000, 1000},
                      {0, 1000}}}},
          .shore_margin_m = 2};
}

Path ragged_ring(Rng& rng, Point centre, double radius_m, int vertices) {
  Path ring;
  for (int i = 0; i < vertices; ++i) {
    ring.push_back(centre + unit_vector(2 * std::numbers::pi * i / vertices) * radius_m *
                                rng.uniform(0.55, 1));
  }
  return ring;
}

/// Full of spits and creeks, with an island and a keep-out zone.
WaterSpec ragged_lake(Rng& rng) {
  return {.water = {{ragged_ring(rng, {}, 600, 50), {ragged_ring(rng, {-120, 0}, 120, 12)}}},
          .keep_out = {{ragged_ring(rng, {150, 50}, 100, 9)}},
          .shore_margin_m = rng.uniform(2, 10)};
}

Point anywhere(Rng& rng) { return {rng.uniform(-700, 700), rng.uniform(-700, 700)}; }

/// By brute force: distance to every edge, and the winding angle for the side.
double depth_in(const Polygon& polygon, Point position) {
  double nearest_m = INFINITY;
  bool inside = false;
  for (const Path* ring : rings_of({&polygon, 1})) {
    double turned_rad = 0;
    for (std::size_t i = 0; i < ring->size(); ++i) {
      const Point a = (*ring)[i] - position;
      const Point b = (*ring)[(i + 1) % ring->size()] - position;
      turned_rad += std::atan2(cross(a, b), dot(a, b));
      const double share = std::clamp(-dot(a, b - a) / dot(b - a, b - a), 0.0, 1.0);
      nearest_m = std::min(nearest_m, length_m(between(a, b, share)));
    }
    inside = inside != (std::abs(turned_rad) > 1);
  }
  return inside ? nearest_m : -nearest_m;
}

double true_clearance_m(const WaterSpec& spec, Point position) {
  return std::min(depth_in(spec.water[0], position), -depth_in(spec.keep_out[0], position));
}

TEST(LocalFrame, MatchesProjAndRoundTrips) {
  // Expected values are from PROJ, with +proj=tmerc +lon_0=-57.3 +lat_0=-25.3 +ellps=WGS84.
  const LonLat origin{-57.3, -25.3};
  const Point local = to_local(origin, {-57.2, -25.4});
  EXPECT_NEAR(local.x, 10062.0842, 1e-3);
  EXPECT_NEAR(local.y, -11081.5789, 1e-3);
  EXPECT_NEAR(to_lon_lat(origin, local).lon, -57.2, 1e-11);
  EXPECT_NEAR(to_lon_lat(origin, local).lat, -25.4, 1e-11);
}

class RaggedLake : public ::testing::TestWithParam<int> {
 protected:
  Rng rng{static_cast<std::uint64_t>(GetParam())};
  WaterSpec spec = ragged_lake(rng);
  MapPointer map = built(spec);

  Point navigable_place() { return map->nearest_navigable(anywhere(rng), 0); }
};
INSTANTIATE_TEST_SUITE_P(Seeds, RaggedLake, ::testing::Range(1, 7));

TEST_P(RaggedLake, ClearanceIsExact) {
  for (int i = 0; i < 1000; ++i) {
    const Point position = anywhere(rng);
    const double expected_m = true_clearance_m(spec, position);
    ASSERT_NEAR(map->clearance_m(position), expected_m, 1e-9);
    ASSERT_EQ(map->is_navigable(position), expected_m >= spec.shore_margin_m);
    ASSERT_EQ(map->is_water(position), depth_in(spec.water[0], position) > 0);
  }
}

TEST_P(RaggedLake, ALegIsClearOnlyIfItKeepsTheMargin) {
  constexpr int kSteps = 400;
  for (int i = 0; i < 100; ++i) {
    const Point from = navigable_place();
    const Point to = navigable_place();
    double least_m = INFINITY;
    for (int step = 0; step <= kSteps; ++step) {
      least_m = std::min(least_m, map->clearance_m(between(from, to, 1.0 * step / kSteps)));
    }
    if (map->is_clear(from, to)) {
      ASSERT_GE(least_m, spec.shore_margin_m);
    } else {
      ASSERT_LT(least_m - distance_m(from, to) / kSteps / 2, spec.shore_margin_m);
    }
  }
}

TEST_P(RaggedLake, RoutesAreClearAndWhatIsLeftOfThemNeverGrows) {
  for (int i = 0; i < 200; ++i) {
    const Point home = navigable_place();
    const Path route = map->route(navigable_place(), home).value();
    ASSERT_EQ(route.back(), home);
    double left_m = path_length_m(route);
    for (std::size_t leg = 1; leg < route.size(); ++leg) {
      ASSERT_TRUE(map->is_clear(route[leg - 1], route[leg]));
      const Point part_way = between(route[leg - 1], route[leg], rng.uniform());
      ASSERT_LT(map->route_length_m(part_way, home),
                left_m - distance_m(route[leg - 1], part_way) + spec.shore_margin_m);
      left_m -= distance_m(route[leg - 1], route[leg]);
    }
  }
}

TEST_P(RaggedLake, NodeDistancesAndOwnersFollowRoutes) {
  const Path seeds = {navigable_place(), navigable_place(), navigable_place()};
  const std::vector<double> distances_m = map->node_distances_m(seeds[0]);
  const std::vector<int> owners = map->node_owners(seeds);
  for (std::size_t node = 0; node < map->nodes().size(); node += 11) {
    const Point place = map->nodes()[node];
    ASSERT_TRUE(map->is_navigable(place));
    ASSERT_EQ(map->nearest_node(place), node);
    if (map->part_of(place) != 0) continue;
    std::vector<double> lengths_m;
    for (const Point seed : seeds) lengths_m.push_back(map->route_length_m(seed, place));
    ASSERT_NEAR(distances_m[node], lengths_m[0], 0.04 * lengths_m[0] + spec.shore_margin_m);
    ASSERT_LT(lengths_m[owners[node]], 1.04 * std::ranges::min(lengths_m) + spec.shore_margin_m);
  }
}

TEST_P(RaggedLake, ShorePointsAreNavigableAndByTheShore) {
  for (int step = 0; step < 60; ++step) {
    const Point place = map->shore_point(step * 0.11);
    ASSERT_TRUE(map->is_navigable(place));
    ASSERT_EQ(map->part_of(place), 0);
    ASSERT_LT(map->clearance_m(place), 1.25 * spec.shore_margin_m);
    ASSERT_GT(dot(place, unit_vector(step * 0.11)), 200);
  }
}

TEST(WaterMap, ARouteRoundAWallIsTheShortest) {
  const double taut_m = 2 * std::hypot(390, 700) + 20;
  const double length_m = built(walled_lake())->route_length_m({100, 100}, {900, 100});
  EXPECT_GT(length_m, taut_m);
  EXPECT_LT(length_m, taut_m + 6);  // The margin's arcs add 2.3 m times 2.1 radians.
}

TEST(WaterMap, OwnershipAndNearestNodesDoNotCrossLand) {
  const MapPointer map = built(walled_lake());
  const Path seeds = {{480, 100}, {990, 500}};
  EXPECT_EQ(map->node_owners(seeds)[map->nearest_node({515, 100})], 1);
  EXPECT_GT(map->nodes()[map->nearest_node({510.1, 300})].x, 510);
  EXPECT_THAT(map->node_owners({}), ::testing::Each(-1));
}

TEST(WaterMap, AnEndInsideTheMarginLeavesItByTheShortestWay) {
  const MapPointer map = built(walled_lake());
  const Path route = map->route({489.5, 100}, {900, 100}).value();
  EXPECT_NEAR(route[1].x, 487.7, 0.1);
  EXPECT_NEAR(route[1].y, 100, 1e-6);
  EXPECT_NEAR(map->route_length_m({489, 100}, {489.5, 100}), 0.5, 1e-9);
  EXPECT_FALSE(map->route({100, 100}, {500, 100}));
  EXPECT_FALSE(map->route({100, 100}, {NAN, 100}));
}

TEST(WaterMap, ABoatMayLeaveAKeepOutZoneButNotEnterIt) {
  const MapPointer map = built(
      {.water = {{rectangle(0, 0, 500, 500)}}, .keep_out = {{rectangle(200, 200, 300, 300)}}});
  EXPECT_TRUE(map->is_water({250, 250}));
  EXPECT_DOUBLE_EQ(map->clearance_m({210, 250}), -10);
  EXPECT_TRUE(map->route({210, 250}, {50, 50}));
  EXPECT_FALSE(map->route({50, 50}, {210, 250}));
}

TEST(WaterMap, ANarrowChannelJoinsTwoBasinsUntilTheMarginClosesIt) {
  WaterSpec spec{.water = {{rectangle(0, 0, 900, 900)},
                           {rectangle(800, 400, 3100, 405)},
                           {rectangle(3000, 0, 3500, 500)}},
                 .shore_margin_m = 2};
  const MapPointer open = built(spec);
  EXPECT_NEAR(open->route_length_m({900, 402.5}, {3000, 402.5}), 2100, 1e-6);
  EXPECT_THAT(open->node_owners(Path{{100, 100}}), ::testing::Each(0));

  spec.shore_margin_m = 3;
  const MapPointer closed = built(spec);
  EXPECT_EQ(closed->part_of({100, 100}), 0);
  EXPECT_EQ(closed->part_of({3200, 100}), 1);
  EXPECT_EQ(closed->route_length_m({100, 100}, {3200, 100}), INFINITY);
  EXPECT_EQ(closed->node_owners(Path{{100, 100}})[closed->nearest_node({3200, 100})], -1);
  EXPECT_LT(closed->nearest_navigable({3200, 100}, 0).x, 900);
}

TEST(WaterMap, MessyPolygonsAreRepaired) {
  const Path bow_tie = {{0, 0}, {200, 200}, {200, 0}, {0, 200}};
  EXPECT_DOUBLE_EQ(built({.water = {{bow_tie}}})->area_m2(), 20'000);
  const MapPointer overlapping =
      built({.water = {{rectangle(0, 0, 200, 100)}, {rectangle(100, 0, 300, 100)}}});
  EXPECT_DOUBLE_EQ(overlapping->area_m2(), 30'000);
  EXPECT_TRUE(overlapping->is_clear({50, 50}, {250, 50}));
}

TEST(WaterMap, WaterCellsAreThoseThatShareAreaWithIt) {
  EXPECT_EQ(built({.water = {{rectangle(0, 0, 100, 50)}}, .cell_m = 10})->water_cells().size(), 50);
  EXPECT_EQ(built({.water = {{rectangle(-1, 0, 101, 51)}}, .cell_m = 10})->water_cells().size(),
            72);
  EXPECT_EQ(built({.water = {{{{0, 0}, {100, 0}, {0, 100}}}}, .cell_m = 10})->water_cells().size(),
            55);
}

TEST(WaterMap, TheBuiltInLakeRebuildsFromItsOwnSpec) {
  const MapPointer map = built(builtin_lake());
  EXPECT_NEAR(map->area_m2(), 3e6, 0.3e6);
  EXPECT_TRUE(std::ranges::equal(built(map->spec())->nodes(), map->nodes()));
  const Path spread = map->spread_points(500);
  EXPECT_NEAR(spread.size(), 500, 25);
  EXPECT_TRUE(std::ranges::all_of(spread, [&](Point point) { return map->is_water(point); }));
}

TEST(WaterMap, BadSpecsAreRefusedWithTheCause) {
  const std::vector<Polygon> pond = {{rectangle(0, 0, 100, 100)}};
  EXPECT_THAT(refusal({}), HasSubstr("no water"));
  EXPECT_THAT(refusal({.water = {{{{0, 0}, {5, 5}, {9, 9}}}, {}}}), HasSubstr("no water"));
  EXPECT_THAT(refusal({.water = {{rectangle(0, 0, NAN, 1)}}}), HasSubstr("vertex"));
  EXPECT_THAT(refusal({.water = {{rectangle(0, 0, 1e9, 1)}}}), HasSubstr("500 km"));
  EXPECT_THAT(refusal({.water = {{Path(kMaxOutlineVertices + 1)}}}), HasSubstr("simplify"));
  Rng rng(1);
  Path scribble(5000);
  std::ranges::generate(scribble, [&] { return anywhere(rng); });
  EXPECT_THAT(refusal({.water = {{scribble}}}), HasSubstr("tangled"));
  EXPECT_THAT(refusal({.water = pond, .keep_out = pond}), HasSubstr("keep-out"));
  EXPECT_THAT(refusal({.water = pond, .origin = LonLat{0, 91}}), HasSubstr("not on Earth"));
  EXPECT_THAT(refusal({.water = pond, .cell_m = 0.001}), HasSubstr("larger cells"));
  EXPECT_THAT(refusal({.water = pond, .cell_m = 5000}), HasSubstr("smaller cells"));
  EXPECT_THAT(refusal({.water = pond, .cell_m = -1}), HasSubstr("cell_m is -1"));
  EXPECT_THAT(refusal({.water = pond, .shore_margin_m = 60}), HasSubstr("no navigable water"));
}

}  // namespace
}  // namespace flotilla
