#include "planners/parts/memory.hpp"

#include <gmock/gmock.h>

#include "planners/level_track/memory.hpp"
#include "planners/parts/memory_messages.hpp"
#include "planners/soil/memory.hpp"
#include "tests/planners/fleet_loop.hpp"

namespace flotilla::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(PlannerMemory, ToursSurviveSaving) {
  const Tours tours{{"a \"b\"\n\xff", {{0.1, -1e-7}, {1.0 / 3, 4}}}, {"c", {}}};
  EXPECT_TRUE(load_tours(save_tours(tours)) == tours);
  EXPECT_TRUE(load_tours("").empty());
}

TEST(PlannerMemory, WhatCannotBeReadIsNamed) {
  const auto fails_with = [](const std::string& saved, const std::string& cause) {
    EXPECT_THAT([&] { load_tours(saved); }, ThrowsMessage<UnreadableMemory>(HasSubstr(cause)));
  };
  const Tours tours{{"a", {{1, 2}, {3, 4}}}};
  const std::string saved = save_tours(tours);
  for (std::size_t size = 1; size < saved.size(); ++size)
    fails_with(saved.substr(0, size), "damaged");
  fails_with(save_memory(to_memory(tours), 2), "version 2");
  fails_with(soil::AuctionMemory{}.save(), "it is a flotilla.memory.AuctionState");
  fails_with("\"a\" 2 1 2 3\n", "not a list of tours");
  EXPECT_THROW(level_track::load("\"\"\nteam 1 2 x\n"), UnreadableMemory);
}

TEST(PlannerMemory, TheTextOfTheFirstReleaseIsRead) {
  EXPECT_TRUE(load_tours("\"a \\\"b\" 2 1.5 -2 3 4e-07\n\"c\" 0\n") ==
              (Tours{{"a \"b", {{1.5, -2}, {3, 4e-7}}}, {"c", {}}}));
  EXPECT_TRUE(load_tours("crowd").empty());

  const std::string soil_text = "\"\" 1 1000000000 0\n\"a\" 1 5 6\n";
  const auto mtsp = soil::MtspMemory::load(soil::MtspMemory::load(soil_text).save());
  EXPECT_TRUE(mtsp.last_round);
  EXPECT_TRUE(mtsp.tours == (Tours{{"a", {{5, 6}}}}));
  const auto auction = soil::AuctionMemory::load(soil::AuctionMemory::load(soil_text).save());
  EXPECT_THAT(auction.boats, ElementsAre("a"));
  EXPECT_TRUE(auction.unsold_lots == (Path{{1e9, 0}}));

  const level_track::Memory level = level_track::load(level_track::save(
      level_track::load("\"\\\"a\\\" 0\n\"\nshunned 1 2\nteam 3 4 1 0 25\nboat \"b\" 7\n")));
  EXPECT_EQ(level.search, "\"a\" 0\n");
  EXPECT_TRUE(level.failed_starts == (Path{{1, 2}}));
  ASSERT_EQ(level.teams.size(), 1);
  const level_track::Team& team = level.teams[0];
  EXPECT_TRUE(team.rendezvous == (Point{3, 4}) && team.reversed && !team.tracking);
  EXPECT_EQ(team.steps, 25);
  EXPECT_THAT(team.boats, ElementsAre(testing::Pair("b", 7)));
}

TEST(PlannerMemory, APlannerStartsAgainOnlyWithAWarning) {
  const Point home = island_lake()->shore_point(0);
  PlanJob job{.boats = {{"a", home, home, 2000}}, .memory = "\n\x01"};
  job.boats[0].asking = true;
  const CheckedPlan checked =
      PlanningSession::open(setup_for({"genetic-tour"})).value()->plan(job).value();
  EXPECT_THAT(checked.warnings, ElementsAre(HasSubstr("its memory cannot be read")));
  EXPECT_EQ(checked.plan.assignments.size(), 1);
  EXPECT_NE(checked.plan.memory, job.memory);
}

}  // namespace
}  // namespace flotilla::test
