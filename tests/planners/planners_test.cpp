#include <gmock/gmock.h>

#include <algorithm>

#include "planners/registry.hpp"
#include "tests/planners/fleet_loop.hpp"

namespace flotilla::test {
namespace {

FleetLoop survey(const Choice& planner, int boats, double range_m, bool must_return = false) {
  FleetLoop fleet(setup_for(planner, must_return));
  for (int boat = 0; boat < boats; ++boat)
    fleet.join(std::to_string(boat), 6.28 * boat / boats, range_m);
  fleet.run();
  return fleet;
}

TEST(ThesisPlanner, EveryChoiceOfEveryOptionChangesTheSurvey) {
  const FleetLoop usual = survey({"thesis-coupled"}, 2, 2500);
  for (const OptionSpec& option : PlannerRegistry::all().at("thesis-coupled").options) {
    for (const std::string& choice : option.choices) {
      if (choice == option.default_value) continue;
      const FleetLoop fleet = survey({"thesis-coupled", {{option.name, choice}}}, 2, 2500);
      SCOPED_TRACE(option.name + " = " + choice);
      EXPECT_THAT(fleet.warnings, testing::IsEmpty());
      EXPECT_GE(fleet.samples.size(), 4);
      EXPECT_NE(fleet.gap_m(), usual.gap_m());
    }
  }
}

TEST(ThesisPlanner, FirstMeasuresWhereTheBoatStartsAndStepsByLambda) {
  const FleetLoop fleet = survey({"thesis-coupled"}, 1, 3000);
  EXPECT_TRUE(fleet.samples[0].position == island_lake()->shore_point(0));
  EXPECT_GT(survey({"thesis-coupled", {{"lambda", "0.2"}}}, 1, 3000).samples.size(),
            1.5 * fleet.samples.size());
}

TEST(ThesisPlanner, HandsOnALostBoatsWaterUnlessRegionsAreFrozen) {
  const auto eastmost_stop_m = [](const std::string& partition) {
    FleetLoop fleet(setup_for({"max-variance", {{"partition", partition}}}, false));
    fleet.join("east", 0, 6000);
    fleet.join("west", 3.14, 6000);
    fleet.run(3);
    fleet.lose("east");
    fleet.run();
    std::erase_if(fleet.samples, [](const Sample& sample) { return sample.source == "east"; });
    return std::ranges::max(fleet.samples, {},
                            [](const Sample& sample) { return sample.position.x; })
        .position.x;
  };
  EXPECT_GT(eastmost_stop_m("water"), 1400);
  EXPECT_LT(eastmost_stop_m("frozen"), 1400);
}

TEST(Lawnmower, SpendsTheRangeAndCoversBetterWithEachBoat) {
  for (const bool must_return : {false, true}) {
    double last_gap_m = HUGE_VAL;
    for (const int boats : {1, 2, 4}) {
      const FleetLoop fleet = survey({"lawnmower"}, boats, 3000, must_return);
      for (const auto& [name, boat] : fleet.boats) {
        const double home_m = must_return ? distance_m(boat.view.position, boat.view.home) : 0;
        EXPECT_GT(path_length_m(boat.track) + home_m, 0.94 * 3000);
      }
      EXPECT_LT(fleet.gap_m(), 0.85 * last_gap_m);
      EXPECT_LT(fleet.gap_m(), 0.95 * survey({"random"}, boats, 3000, must_return).gap_m());
      last_gap_m = fleet.gap_m();
    }
  }
}

TEST(Lawnmower, HandsOnTheWaterOfALostBoat) {
  FleetLoop fleet(setup_for({"lawnmower"}, false));
  fleet.join("east", 0, 6000);
  fleet.join("west", 3.14, 6000);
  fleet.run(6);
  fleet.lose("east");
  fleet.run();
  EXPECT_LT(fleet.gap_m(), 1.2 * survey({"lawnmower"}, 1, 6000).gap_m());
}

TEST(Lawnmower, SpreadsAFewStopsOverTheWholeLake) {
  FleetLoop fleet(setup_for({"lawnmower"}, false));
  fleet.most_stops = 12;
  fleet.join("a", 0, 20'000);
  fleet.run();
  EXPECT_EQ(fleet.samples.size(), 12);
  EXPECT_LT(fleet.gap_m(), 250);  // A hexagonal lattice of 12 on open water would leave 170 m.
}

}  // namespace
}  // namespace flotilla::test
