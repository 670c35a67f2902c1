#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <utility>

#include "core/model/fitter.hpp"
#include "tests/planners/fleet_loop.hpp"

namespace flotilla::test {
namespace {

constexpr double kRangeM = 3000;

void launch(FleetLoop& fleet, int boats, double range_m = kRangeM, double first_rad = 1) {
  for (int boat = 0; boat < boats; ++boat) {
    fleet.join(std::to_string(boat), first_rad + 2 * std::numbers::pi * boat / boats, range_m);
  }
}

FleetLoop survey(const Choice& planner, int boats, std::optional<int> most_stops,
                 double first_rad = 1) {
  FleetLoop fleet(setup_for(planner));
  fleet.most_stops = most_stops;
  launch(fleet, boats, kRangeM, first_rad);
  fleet.run();
  EXPECT_THAT(fleet.warnings, testing::IsEmpty());
  return fleet;
}

/// Of the default model's map of one parameter, over the largest part of the lake.
double squared_error(const FleetLoop& fleet, std::size_t parameter) {
  Path positions;
  std::vector<double> values;
  for (const Sample& sample : fleet.samples) {
    positions.push_back(sample.position);
    values.push_back(sample.values[parameter]);
  }
  const auto fitter = make_model_fitter({"default"}, island_lake()).value();
  Path places = island_lake()->spread_points(500);
  std::erase_if(places, [](Point place) { return island_lake()->part_of(place) != 0; });
  const std::vector<double> mean =
      fitter->fit({positions}, values, nullptr)->predict_mean({places});
  double total = 0;
  for (std::size_t i = 0; i < places.size(); ++i) {
    total += std::pow(mean[i] - true_values(places[i])[parameter], 2);
  }
  return total / static_cast<double>(places.size());
}

TEST(Horizon, MapsBetterThanOtherPlannersWithTheSameStopsAndModel) {
  const auto mean_log_error = [](const char* planner) {
    double total = 0;
    for (const double first_rad : {0, 1, 2}) {
      const FleetLoop fleet = survey({planner}, 2, 24, first_rad);
      total += std::log(squared_error(fleet, 0)) + std::log(squared_error(fleet, 1));
    }
    return total / 6;
  };
  const double ours = mean_log_error("horizon");
  for (const char* rival : {"lawnmower", "max-variance", "thesis-coupled"}) {
    EXPECT_LT(ours, mean_log_error(rival)) << rival;
  }
}

TEST(Horizon, SpreadsAFewStopsOverTheWholeLake) {
  const FleetLoop fleet = survey({"horizon"}, 3, 6);
  EXPECT_EQ(fleet.samples.size(), 6);
  // Six hexagons that tile open water of this area leave 240 m.
  EXPECT_LT(fleet.gap_m(), 330);
}

TEST(Horizon, UsesManyStopsAndItsRange) {
  const FleetLoop fleet = survey({"horizon"}, 2, 100);
  EXPECT_THAT(fleet.samples.size(), testing::AllOf(testing::Ge(95), testing::Le(100)));
  for (const auto& [name, boat] : fleet.boats) EXPECT_GT(path_length_m(boat.track), 0.9 * kRangeM);
}

TEST(Horizon, StopsLessOftenWhenAStopTakesLong) {
  const auto stops_with = [](double dwell_s) {
    FleetLoop fleet(setup_for({"horizon"}));
    fleet.join("a", 1, kRangeM).dwell_s = dwell_s;
    fleet.run();
    return static_cast<double>(fleet.samples.size());
  };
  EXPECT_NEAR(stops_with(5), 24, 4);
  EXPECT_NEAR(stops_with(900), 6, 2);
}

TEST(Horizon, TheSurvivorCoversALostBoatsWater) {
  const auto gap_m = [](bool lose) {
    FleetLoop fleet(setup_for({"horizon"}, false));
    launch(fleet, 2, 5000);
    fleet.run(2);
    if (lose) fleet.lose("1");
    fleet.run();
    return fleet.gap_m();
  };
  EXPECT_LT(gap_m(true), 2 * gap_m(false));
}

TEST(Horizon, SeesOtherBoatsGoalsOnlyWhenIntentional) {
  const auto goal_given = [](const char* intentional, Point others_goal) {
    BoatView asking{"a", {1000, 300}, {1000, 300}, 1000};
    asking.asking = true;
    BoatView other{"b", {1000, 900}, {1000, 900}, 1000};
    other.task = FollowRoute{{{others_goal}}};
    const Choice planner{"horizon", {{"intentional", intentional}}};
    const auto session = PlanningSession::open(setup_for(planner, false)).value();
    const Plan plan = session->plan({.boats = {asking, other}, .stops_left = 3}).value().plan;
    return std::get<FollowRoute>(plan.assignments.at(0).task).waypoints.back().position;
  };
  const Point unaware = goal_given("false", {1100, 900});
  EXPECT_EQ(goal_given("false", unaware), unaware);
  EXPECT_GT(distance_m(goal_given("true", unaware), unaware), 50);
}

TEST(Horizon, BoatsWithDifferentSensorsEachCoverTheLake) {
  const auto mean_spans_m = [](std::uint64_t second_sensors) {
    std::map<std::string, double> spans_m;
    for (const double first_rad : {0, 1, 2}) {
      FleetLoop fleet(setup_for({"horizon"}, false));
      fleet.join("a", first_rad, 4500).sensors = 1;
      fleet.join("b", first_rad + 3, 4500).sensors = second_sensors;
      fleet.run();
      for (const auto& [name, boat] : fleet.boats) {
        const auto [west, east] = std::ranges::minmax(boat.track, {}, &Point::x);
        spans_m[name] += (east.x - west.x) / 3;
      }
    }
    return spans_m;
  };
  const std::map<std::string, double> sharing_m = mean_spans_m(1);
  for (const auto& [name, span_m] : mean_spans_m(2)) {
    EXPECT_GT(span_m, 1400) << name;
    EXPECT_GT(span_m, 1.2 * sharing_m.at(name)) << name;
  }
}

TEST(Horizon, StopsAreNearlyEvenAtEveryFleetSize) {
  for (const int boats : {6, 12, 13, 40}) {
    const int stops = 10 * boats;
    const FleetLoop fleet = survey({"horizon"}, boats, stops);
    EXPECT_GT(fleet.samples.size(), 0.95 * stops);
    // Hexagons leave a gap of 0.40 times the root of their area, and random stops 0.56.
    EXPECT_LT(fleet.gap_m(), 0.5 * std::sqrt(island_lake()->area_m2() / stops)) << boats;
  }
}

TEST(Horizon, ALargeFleetThatIsShortOfRangeLeavesSmallerGapsThanLanes) {
  const auto gap_m = [](const Choice& planner) {
    FleetLoop fleet(setup_for(planner));
    fleet.most_stops = 140;
    launch(fleet, 14, 900);
    fleet.run();
    EXPECT_THAT(fleet.warnings, testing::IsEmpty());
    EXPECT_THAT(fleet.samples.size(), testing::AllOf(testing::Ge(125), testing::Le(140)));
    return fleet.gap_m();
  };
  EXPECT_LT(gap_m({"horizon"}), gap_m({"lawnmower", {{"all_stops", "true"}}}));
}

TEST(Horizon, StopsGatherWhereTheFieldIsRough) {
  constexpr double kMiddleM = 1020;  // Half of the water lies on each side.
  for (const bool rough_east : {false, true}) {
    const auto is_rough = [&](Point place) { return (place.x > kMiddleM) == rough_east; };
    FleetLoop fleet(setup_for({"horizon"}));
    fleet.field = [&](Point place) {
      std::vector<double> values = true_values(place);
      if (is_rough(place)) values[0] += std::sin(place.x / 31) * std::sin(place.y / 43) / 2;
      return values;
    };
    launch(fleet, 24);
    fleet.run();
    const auto rough = std::ranges::count_if(fleet.samples, is_rough, &Sample::position);
    EXPECT_GT(static_cast<double>(rough) / static_cast<double>(fleet.samples.size()), 0.6);
  }
}

TEST(Horizon, AJoinOrALossInALargeFleetRedrawsOnlyTheRegionsNearIt) {
  constexpr int kBoats = 40;
  PlanJob job;
  for (int boat = 0; boat <= kBoats; ++boat) {
    const Point home = island_lake()->shore_point(2 * std::numbers::pi * boat / (kBoats + 1));
    job.boats.push_back({std::to_string(100 + boat), home, home, kRangeM});
  }
  const BoatView late = job.boats.back();
  job.boats.pop_back();
  const auto session = PlanningSession::open(setup_for({"horizon"})).value();
  std::map<std::string, Path> known;
  std::size_t places = 0;
  const auto count_redrawn = [&] {
    const std::vector<BoatRegion> regions = session->plan(job).value().plan.regions.value();
    EXPECT_EQ(regions.size(), job.boats.size());
    int redrawn = 0;
    std::size_t shared = 0;
    for (const BoatRegion& region : regions) {
      redrawn += std::exchange(known[region.boat], region.places) == region.places ? 0 : 1;
      shared += region.places.size();
    }
    if (places == 0) places = shared;
    EXPECT_EQ(shared, places);
    return redrawn;
  };
  EXPECT_EQ(count_redrawn(), kBoats);
  EXPECT_FALSE(session->plan(job).value().plan.regions);
  job.boats.push_back(late);
  EXPECT_THAT(count_redrawn(), testing::AllOf(testing::Ge(2), testing::Le(7)));
  job.boats.erase(job.boats.begin() + kBoats / 2);
  EXPECT_THAT(count_redrawn(), testing::AllOf(testing::Ge(1), testing::Le(6)));
}

TEST(Horizon, ARestartCostsLittle) {
  const auto gap_m = [](bool restart) {
    FleetLoop fleet(setup_for({"horizon"}));
    fleet.most_stops = 160;
    launch(fleet, 8);
    fleet.run(70);
    if (restart) fleet.restart();
    fleet.run();
    EXPECT_GT(fleet.samples.size(), 150);
    return fleet.gap_m();
  };
  EXPECT_LT(gap_m(true), 1.15 * gap_m(false));
}

TEST(Horizon, TakesTheOptionsAndMemoryOfTheFirstRelease) {
  BoatView boat{"a", {1000, 300}, {1000, 300}, kRangeM};
  boat.asking = true;
  for (const char* memory : {"crowd", "\"a\" 2 900 200 1100.5 400\n"}) {
    const Choice planner{"horizon", {{"joint_boats", "4"}, {"effort", "0.25"}}};
    const auto session = PlanningSession::open(setup_for(planner)).value();
    const CheckedPlan checked = session->plan({.boats = {boat}, .memory = memory}).value();
    EXPECT_THAT(checked.warnings, testing::IsEmpty());
    EXPECT_TRUE(std::holds_alternative<FollowRoute>(checked.plan.assignments.at(0).task));
  }
}

TEST(Horizon, BoatsThatLogAlsoTurnBetweenStops) {
  const auto track_m = [](std::optional<double> sample_every_m) {
    PlanningSetup setup = setup_for({"horizon"});
    setup.goal.sample_every_m = sample_every_m;
    FleetLoop fleet(setup);
    fleet.most_stops = 40;
    launch(fleet, 4, 2 * kRangeM);
    fleet.run();
    EXPECT_THAT(fleet.samples.size(), testing::AllOf(testing::Ge(38), testing::Le(40)));
    double total_m = 0;
    for (const auto& [name, boat] : fleet.boats) total_m += path_length_m(boat.track);
    return total_m;
  };
  EXPECT_GT(track_m(20), 1.2 * track_m(std::nullopt));
}

TEST(Horizon, ABoatFillsTheGapsOfItsOwnParameter) {
  // The east is thick with readings of the first parameter, and the west with those of the second.
  const Point start{1000, 300};
  std::vector<Sample> samples;
  for (const Point place : island_lake()->spread_points(1500)) {
    samples.push_back({place, 0, true_values(place), "earlier"});
    samples.back().values[place.x > start.x ? 1 : 0] = NAN;
  }
  for (const std::uint64_t sensors : {1, 2}) {
    BoatView boat{"a", start, start, 3000};
    boat.asking = true;
    boat.sensors = sensors;
    const auto session = PlanningSession::open(setup_for({"horizon"}, false)).value();
    const Plan plan = session->plan({.new_samples = samples, .boats = {boat}}).value().plan;
    const Point goal = std::get<FollowRoute>(plan.assignments.at(0).task).waypoints.back().position;
    EXPECT_EQ(goal.x > start.x, sensors == 2);
  }
}

/// Where a boat that measures the first parameter heads, across the middle of the lake. Both were
/// read down the middle, and the second on that `side` of it too.
double heading_across_m(double side, const std::function<double(Point)>& second) {
  constexpr double kHalfWidthM = 250;
  const Point start{1000, 300};
  std::vector<Sample> samples;
  for (const Point place : island_lake()->spread_points(400)) {
    const double across_m = side * (place.x - start.x);
    if (across_m < -kHalfWidthM) continue;
    const double first = across_m < kHalfWidthM ? true_values(place)[0] : NAN;
    samples.push_back({place, 0, {first, second(place)}, "earlier"});
  }
  BoatView boat{"a", start, start, kRangeM};
  boat.asking = true;
  boat.sensors = 1;
  const auto session = PlanningSession::open(setup_for({"horizon"}, false)).value();
  const Plan plan = session->plan({.new_samples = samples, .boats = {boat}}).value().plan;
  return std::get<FollowRoute>(plan.assignments.at(0).task).waypoints.back().position.x - start.x;
}

TEST(Horizon, ABoatPassesOverWaterWhereARelatedParameterWasRead) {
  const auto related = [](Point place) { return 5 - 2 * true_values(place)[0]; };
  EXPECT_LT(heading_across_m(1, related), 0);
  EXPECT_GT(heading_across_m(-1, related), 0);
}

TEST(Horizon, ReadingsOfAnUnrelatedParameterChangeNoRoute) {
  const auto unrelated = [](Point place) {
    return std::sin(place.x / 70) * std::cos(place.y / 90);
  };
  for (const double side : {-1, 1})
    EXPECT_EQ(heading_across_m(side, unrelated), heading_across_m(side, [](Point) { return NAN; }));
}

}  // namespace
}  // namespace flotilla::test
