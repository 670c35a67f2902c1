#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <stdexcept>

#include "planners/registry.hpp"
#include "tests/planners/fleet_loop.hpp"

namespace flotilla::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

/// Plans as the running test says.
struct Scripted final : Planner {
  explicit Scripted(const Options& /*options*/) {}
  Result<Plan> plan(const PlanRequest& request, Rng& /*rng*/) const override {
    return script(request);
  }
  static inline std::function<Result<Plan>(const PlanRequest&)> script;
};

const PlannerRegistry::Add kAdded({.name = "scripted", .make = make_planner_from<Scripted>});

void always_answer(const Task& task) {
  Scripted::script = [task](const PlanRequest& request) {
    return answer_each(request, [&](std::size_t /*boat*/) { return task; });
  };
}

FleetLoop run_one_boat(PlanningSetup setup, double range_m = 2000) {
  FleetLoop fleet(std::move(setup));
  fleet.join("a", 3, range_m);
  fleet.run();
  EXPECT_TRUE(fleet.boats["a"].retired);
  return fleet;
}

TEST(PlanningSession, NamesTheNearestPlannerAndOption) {
  EXPECT_THAT(PlanningSession::open(setup_for({"lawnmover"})).error().message,
              HasSubstr("did you mean 'lawnmower'"));
  EXPECT_THAT(PlanningSession::open(setup_for({"thesis", {{"lamda", "1"}}})).error().message,
              HasSubstr("did you mean 'planner.lambda'"));
}

TEST(PlanningSession, ThesisPlannersBringTheirOwnModel) {
  EXPECT_EQ(mission_model({"pesmoc"}, {})->name, "thesis");
  EXPECT_EQ(mission_model({"lawnmower"}, {})->name, "default");
  EXPECT_EQ(mission_model({"pesmoc"}, {"default"})->name, "default");
}

TEST(PlanningSession, MendsAndReportsBadAnswers) {
  const std::vector<std::pair<Task, std::string>> cases{
      {FollowRoute{{{{570, 600}}}}, "(570, 600) m, which is not on its water"},
      {FollowRoute{{{{2300, 100}}}}, "not on its water"},
      {FollowRoute{{{{NAN, 1e300}}}}, "no usable waypoint"},
      {FollowRoute{}, "no usable waypoint"},
      {Hold{-1}, "an invalid hold"},
      {TrackLevel{2, 0}, "cannot be tracked"}};
  for (const auto& [task, warning] : cases) {
    always_answer(task);
    const FleetLoop fleet = run_one_boat(setup_for({"scripted"}));
    EXPECT_THAT(fleet.warnings, Contains(HasSubstr(warning)));
    EXPECT_GE(fleet.samples.size(), 2) << warning;
  }
  Scripted::script = [](const PlanRequest& /*request*/) { return Plan{{{7, Retire{}}}}; };
  EXPECT_THAT(run_one_boat(setup_for({"scripted"})).warnings,
              testing::IsSupersetOf({HasSubstr("unknown boat"), HasSubstr("gave a no task")}));
}

TEST(PlanningSession, ABoatSentToOnePlaceForEverMovesOn) {
  always_answer(FollowRoute{{{{200, 600}}}});
  const FleetLoop fleet = run_one_boat(setup_for({"scripted"}));
  ASSERT_GE(fleet.samples.size(), 4);
  for (std::size_t i = 1; i < fleet.samples.size(); ++i) {
    EXPECT_GT(distance_m(fleet.samples[i - 1].position, fleet.samples[i].position), 2);
  }
}

TEST(PlanningSession, WithNoReturnTheLastStopIsWhereTheRangeEnds) {
  always_answer(FollowRoute{{{{1900, 100}}}});
  FleetLoop fleet = run_one_boat(setup_for({"scripted"}, false), 1000);
  ASSERT_EQ(fleet.samples.size(), 1);
  EXPECT_NEAR(path_length_m(fleet.boats["a"].track), 990, 10);
}

TEST(PlanningSession, ABoatThatMustTurnBackMeasuresOnItsWayHome) {
  always_answer(FollowRoute{{{{1900, 100}}}});
  FleetLoop fleet = run_one_boat(setup_for({"scripted"}), 2000);
  EXPECT_GE(fleet.samples.size(), 4);
  EXPECT_GT(path_length_m(fleet.boats["a"].track), 1600);
}

TEST(PlanningSession, BoatsCanBeHomeWithinTheDuration) {
  PlanningSetup setup = setup_for({"random"});
  setup.goal.duration_s = 900;
  FleetLoop fleet = run_one_boat(setup, 1e6);
  const BoatView& boat = fleet.boats["a"].view;
  const double home_s =
      fleet.time_s + setup.area->map()->route_length_m(boat.position, boat.home) / 2;
  EXPECT_THAT(home_s, testing::AllOf(testing::Gt(700), testing::Le(900)));

  always_answer(Hold{});
  setup.planner = {"scripted"};
  EXPECT_LE(run_one_boat(setup).time_s, 900);
}

TEST(PlanningSession, StopsOnceTheMapIsSureEnough) {
  PlanningSetup setup = setup_for({"max-variance"});
  setup.target_sd = 15;
  const std::size_t loose = run_one_boat(setup, 30'000).samples.size();
  setup.target_sd = 5;
  FleetLoop tight = run_one_boat(setup, 30'000);
  EXPECT_LT(loose, tight.samples.size());
  EXPECT_GT(tight.boats["a"].view.range_left_m, 5000);
}

TEST(PlanningSession, AFailureIsReturnedUnlessThereIsAFallback) {
  Scripted::script = [](const PlanRequest& /*request*/) { return failed("it broke"); };
  PlanningSetup setup = setup_for({"scripted"});
  EXPECT_EQ(PlanningSession::open(setup).value()->plan({}).error().message,
            "planner scripted: it broke");
  setup.fallback = {"thesis-coupled"};
  const FleetLoop fleet = run_one_boat(setup);
  EXPECT_GE(fleet.samples.size(), 3);
  EXPECT_THAT(fleet.warnings, Contains(HasSubstr("it broke; planned with thesis-coupled")));
}

TEST(PlanningSession, AnExceptionIsAFailureLikeAnyOther) {
  Scripted::script = [](const PlanRequest& /*request*/) -> Result<Plan> {
    throw std::out_of_range("no such region");
  };
  PlanningSetup setup = setup_for({"scripted"});
  EXPECT_EQ(PlanningSession::open(setup).value()->plan({}).error().message,
            "planner scripted: it threw an exception: no such region");
  setup.fallback = {"thesis-coupled"};
  EXPECT_THAT(run_one_boat(setup).warnings,
              Contains(HasSubstr("no such region; planned with thesis-coupled")));
}

TEST(PlanningSession, BoatsWorkOnEvenIfTheFallbackFailsToo) {
  Scripted::script = [](const PlanRequest& /*request*/) -> Result<Plan> { throw 7; };
  PlanningSetup setup = setup_for({"scripted"});
  setup.fallback = {"scripted"};
  const FleetLoop fleet = run_one_boat(setup);
  EXPECT_GE(fleet.samples.size(), 3);
  EXPECT_THAT(fleet.warnings, Contains(HasSubstr("scripted failed too: it threw an exception")));
}

TEST(PlanningSession, PlannersNeverSeeASpike) {
  PlanJob job;
  for (const Point place : island_lake()->spread_points(80)) {
    job.new_samples.push_back(
        {place, static_cast<double>(job.new_samples.size()), true_values(place), "a"});
  }
  job.new_samples[40].values[0] = 1000;
  Scripted::script = [](const PlanRequest& request) {
    EXPECT_TRUE(std::isnan(request.samples[40].values[0]));
    EXPECT_FALSE(std::isnan(request.samples[40].values[1]));
    EXPECT_LT(request.extremes[0].highest, 10);
    EXPECT_EQ(request.models.model(0).summary().readings, request.samples.size() - 1);
    return Plan{{}, "seen"};
  };
  EXPECT_EQ(PlanningSession::open(setup_for({"scripted"})).value()->plan(job)->plan.memory, "seen");
}

}  // namespace
}  // namespace flotilla::test
