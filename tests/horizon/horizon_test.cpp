#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "core/model/fitter.hpp"
#include "planners/horizon/course.hpp"
#include "tests/planners/fleet_loop.hpp"

namespace flotilla::test {
namespace {

using horizon::Course;

constexpr double kRangeM = 3000;

Path stops_of(const Course& course) { return {course.stops().begin(), course.stops().end()}; }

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

TEST(HorizonCourse, AStopOutOfRangeGoesToTheNearestPointOfTheEllipse) {
  // Range 500 between foci 300 apart: the minor semi-axis is 200.
  const BoatView boat{"a", {850, 100}, {1150, 100}};
  Course course(*island_lake(), boat, {1, 500, 1}, {{980, 150}});
  course.move_towards(Path{{1000, 500}});
  EXPECT_LT(distance_m(course.stops()[0], {1000, 300}), 2);
}

TEST(HorizonCourse, ItsLengthIsAlwaysThatOfTheWayThroughWater) {
  const WaterMap& water = *island_lake();
  const BoatView boat{"a", {100, 100}, {100, 100}};
  constexpr double kLengthM = 5000;
  Course course(water, boat, {3, kLengthM, 1}, {{900, 900}, {1600, 200}, {1100, 200}});
  Rng rng(1);
  for (int move = 0; move < 100; ++move) {
    Path wanted = stops_of(course);
    for (Point& stop : wanted) stop = stop + unit_vector(rng.uniform(0, 7)) * 120;
    course.move_towards(wanted);
    double routed_m = 0;
    for (std::size_t leg = 0; leg <= wanted.size(); ++leg) {
      const Path path = course.leg_path(leg);
      for (std::size_t i = 1; i < path.size(); ++i)
        ASSERT_TRUE(water.is_clear(path[i - 1], path[i]));
      routed_m += path_length_m(path);
    }
    ASSERT_NEAR(kLengthM - course.spare_m(), routed_m, 1e-6);
    ASSERT_LT(routed_m, 1.03 * kLengthM);
  }
}

TEST(HorizonCourse, UntanglesAllButAPinnedStop) {
  const BoatView boat{"a", {850, 100}, {850, 100}};
  const Path crossed{{1150, 400}, {1150, 100}, {850, 400}};
  Course free(*island_lake(), boat, {3, 2000, 1}, crossed);
  free.untangle();
  EXPECT_NEAR(free.spare_m(), 800, 1e-6);

  Course pinned(*island_lake(), boat, {3, 2000, 1}, crossed);
  pinned.pin_first();
  pinned.untangle();
  pinned.move_towards(Path{{1000, 300}, crossed[1], crossed[2]});
  EXPECT_EQ(pinned.stops()[0], crossed[0]);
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
  const auto goal_given = [](const char* intentional, int joint_boats, Point others_goal) {
    BoatView asking{"a", {1000, 300}, {1000, 300}, 1000};
    asking.asking = true;
    BoatView other{"b", {1000, 900}, {1000, 900}, 1000};
    other.task = FollowRoute{{{others_goal}}};
    const Choice planner{
        "horizon", {{"intentional", intentional}, {"joint_boats", std::to_string(joint_boats)}}};
    const auto session = PlanningSession::open(setup_for(planner, false)).value();
    const Plan plan = session->plan({.boats = {asking, other}, .stops_left = 3}).value().plan;
    return std::get<FollowRoute>(plan.assignments.at(0).task).waypoints.back().position;
  };
  for (const int joint_boats : {0, 12}) {
    const Point unaware = goal_given("false", joint_boats, {1100, 900});
    EXPECT_EQ(goal_given("false", joint_boats, unaware), unaware);
    EXPECT_GT(distance_m(goal_given("true", joint_boats, unaware), unaware), 50);
  }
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

TEST(Horizon, ALargeFleetLeavesSmallerGapsThanChance) {
  constexpr int kStops = 300;
  const FleetLoop fleet = survey({"horizon"}, 30, kStops);
  EXPECT_GT(fleet.samples.size(), 0.9 * kStops);
  // Stops scattered evenly at random leave a mean squared gap of the area over pi times their
  // number.
  EXPECT_LT(fleet.gap_m(), 0.9 * std::sqrt(island_lake()->area_m2() / std::numbers::pi / kStops));
}

TEST(Horizon, ALargeFleetThatIsShortOfRangeIsPlannedAsWellAsASmallOne) {
  const auto gap_m = [](const Choice& planner) {
    FleetLoop fleet(setup_for(planner));
    fleet.most_stops = 140;
    launch(fleet, 14, 900);
    fleet.run();
    EXPECT_THAT(fleet.warnings, testing::IsEmpty());
    EXPECT_THAT(fleet.samples.size(), testing::AllOf(testing::Ge(125), testing::Le(140)));
    return fleet.gap_m();
  };
  EXPECT_LT(gap_m({"horizon"}), 1.1 * gap_m({"horizon", {{"joint_boats", "14"}}}));
}

TEST(Horizon, ALargeFleetFillsEachParametersOwnGaps) {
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
    const auto session =
        PlanningSession::open(setup_for({"horizon", {{"joint_boats", "0"}}}, false)).value();
    const Plan plan = session->plan({.new_samples = samples, .boats = {boat}}).value().plan;
    const Point goal = std::get<FollowRoute>(plan.assignments.at(0).task).waypoints.back().position;
    EXPECT_EQ(goal.x > start.x, sensors == 2);
  }
}

}  // namespace
}  // namespace flotilla::test
