// Every registered planner must pass these. FleetLoop checks each answer on the way.

#include <gmock/gmock.h>

#include <algorithm>

#include "planners/registry.hpp"
#include "tests/planners/fleet_loop.hpp"

namespace flotilla::test {
namespace {

constexpr double kRangeM = 2000;

class PlannerContract : public testing::TestWithParam<std::string> {
 protected:
  static PlanningSetup setup(bool must_return = true) {
    return setup_for({GetParam()}, must_return);
  }

  /// Its own goals were sound, every boat finished, and all that could measure did.
  static void expect_finished(const FleetLoop& fleet) {
    EXPECT_THAT(fleet.warnings, testing::IsEmpty());
    for (const auto& [name, boat] : fleet.boats) {
      EXPECT_TRUE(boat.retired) << name;
      const bool tracking = std::holds_alternative<TrackLevel>(boat.view.task);
      EXPECT_TRUE(tracking || std::ranges::count(fleet.samples, name, &Sample::source) > 0) << name;
    }
  }

  static std::vector<Point> stops(const FleetLoop& fleet) {
    std::vector<Point> places;
    places.reserve(fleet.samples.size());
    for (const Sample& sample : fleet.samples) places.push_back(sample.position);
    return places;
  }
};

TEST_P(PlannerContract, AnswersAnEmptyFleetWithNothing) {
  const Result<CheckedPlan> checked = PlanningSession::open(setup()).value()->plan({});
  ASSERT_TRUE(checked) << checked.error().message;
  EXPECT_THAT(checked->plan.assignments, testing::IsEmpty());
}

TEST_P(PlannerContract, OneBoatSurveysRoundIslandsAlikeEachTime) {
  FleetLoop first(setup());
  FleetLoop second(setup());
  for (FleetLoop* fleet : {&first, &second}) {
    fleet->join("a", 3, kRangeM);
    fleet->run();
  }
  expect_finished(first);
  EXPECT_TRUE(stops(first) == stops(second));
}

TEST_P(PlannerContract, OutlivesJoinsLossesAndARestart) {
  FleetLoop fleet(setup(false));
  fleet.join("a", 0, kRangeM);
  fleet.join("b", 2, kRangeM);
  fleet.join("c", 2, kRangeM);  // From the same dock.
  fleet.run(6);
  fleet.lose("a");
  fleet.run(9);
  fleet.join("late", 4, kRangeM);
  fleet.run(12);
  fleet.restart();
  fleet.run();
  expect_finished(fleet);
}

TEST_P(PlannerContract, KeepsTheFleetWithinItsStops) {
  FleetLoop fleet(setup());
  fleet.most_stops = 7;
  fleet.join("a", 0, 2 * kRangeM);
  fleet.join("b", 3, 2 * kRangeM);
  fleet.run();
  expect_finished(fleet);
  EXPECT_LE(fleet.samples.size(), 7);
}

TEST_P(PlannerContract, CopesWithBoatsInAwkwardStates) {
  FleetLoop fleet(setup());
  fleet.join("flat", 0, -5);
  BoatView& in_margin = fleet.join("in-margin", 0, kRangeM / 2);
  in_margin.position = in_margin.home = {1, 600};
  BoatView& in_pond = fleet.join("in-pond", 0, kRangeM / 2);
  in_pond.position = in_pond.home = {2300, 100};
  fleet.join("one-sensor", 1, kRangeM / 2).sensors = 1;
  fleet.run();
  for (const auto& [name, boat] : fleet.boats) EXPECT_TRUE(boat.retired) << name;
  EXPECT_EQ(fleet.boats["flat"].track.size(), 1);
}

std::vector<std::string> registered_names() {
  std::vector<std::string> names;
  for (const auto& entry : PlannerRegistry::all()) names.push_back(entry.first);
  std::erase(names, "scripted");
  return names;
}

INSTANTIATE_TEST_SUITE_P(Registered, PlannerContract, testing::ValuesIn(registered_names()),
                         [](const auto& info) {
                           std::string name = info.param;
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

}  // namespace
}  // namespace flotilla::test
