// Changes of plan, and stores that go back, in virtual time.
#include <gtest/gtest.h>

#include "messages/convert/convert.hpp"
#include "messages/convert/zones.hpp"
#include "messages/record/journal_format.hpp"
#include "tests/runtime/trials.hpp"

namespace flotilla::test {
namespace {

using testing::HasSubstr;

void add_keep_out(Scenario& scenario, Point centre, double radius_m, double at_s) {
  pb::Change& zone = *scenario.mission.add_changes();
  zone.set_kind(pb::Change::KEEP_OUT);
  zone.set_at_s(at_s);
  zone.set_name("z");
  zone.set_radius_m(radius_m);
  *zone.mutable_place() = place_of(centre, scenario.water());
}

TEST(Retasking, ABoatLeavesANewZoneAtOnceAndKeepsOutThroughRestartsOutOfContact) {
  const Scenario plain = small_mission({"planner=random", "fleet.boats=1", "fleet.range_m=4000"});
  const pb::Record before = sound_record(plain);
  const pb::Entry& there =
      std::ranges::find_if(before.entries(), [](const pb::StoredEntry& stored) {
        return stored.entry().has_sample() && stored.entry().time_s() > 500;
      })->entry();
  Scenario scenario =
      small_mission({"planner=random", "fleet.boats=1", "fleet.range_m=4000",
                     "faults=[{kind='crash', target='coordinator', at_s=900, for_s=3000},"
                     "{kind='crash', target='boat-1', at_s=950, for_s=10}]"});
  const double closed_s = there.time_s() - 5;
  add_keep_out(scenario, from_message(there.position()), 60, closed_s);

  VirtualMission mission(scenario);
  const pb::Record record = mission.run().value();
  const std::vector<TrackFix> track = mission.boats()[0].hull->true_track(0, true);
  for (int second = 55; closed_s + second < track.back().time_s; ++second)
    ASSERT_GT(distance_m(position_at(track, closed_s + second), from_message(there.position())),
              60);
  EXPECT_EQ(parse_journal(mission.boats()[0].journal->read().value())->zones.zones_size(), 1);
  EXPECT_EQ(record.members(0).report().zones_version(), record.state().zones().version());
}

TEST(Retasking, ABoatIsSentHeldAndResumedAndThePlannerChanges) {
  const Scenario scenario = small_mission(
      {"fleet.range_m=3000", kDock,
       "changes=[{kind='goto', boat='boat-1', place=[-87.504, 47.603], at_s=100},"
       "{kind='hold', boat='boat-2', at_s=200}, {kind='resume', boat='boat-2', at_s=700},"
       "{kind='planner', planner='random', at_s=300}]",
       "faults=[{kind='power-cut', target='coordinator', at_s=350, for_s=60}]"});
  const pb::Record record = sound_record(scenario);
  const Point goal = locate(scenario.mission.changes(0).place(), scenario.water()).value();
  int at_goal = 0;
  int while_held = 0;
  for (const pb::StoredEntry& stored : record.entries()) {
    const pb::Entry& entry = stored.entry();
    if (!entry.has_sample()) continue;
    at_goal +=
        stored.boat() == "boat-1" && distance_m(from_message(entry.position()), goal) < 3 ? 1 : 0;
    while_held += stored.boat() == "boat-2" && entry.time_s() > 205 && entry.time_s() < 700 ? 1 : 0;
  }
  EXPECT_EQ(at_goal, 1);
  EXPECT_EQ(while_held, 0);
  EXPECT_EQ(record.state().planner().name(), "random");
  EXPECT_EQ(count_events(record, pb::Event::CHANGE_REFUSED), 0);
}

TEST(Retasking, APriorityAreaDrawsStops) {
  const char* area =
      "changes=[{kind='priority', name='p', place=[-87.504, 47.603], radius_m=400, weight=30, "
      "at_s=0}]";
  const auto stops_inside = [&](const char* changes) {
    const Scenario scenario =
        small_mission({"planner=horizon", "fleet.boats=4", "fleet.range_m=4000", changes});
    const Disc disc{to_frame(scenario.water().origin(), {-87.504, 47.603}).value(), 400};
    return std::ranges::count_if(sound_record(scenario).entries(),
                                 [&](const pb::StoredEntry& stored) {
                                   return stored.entry().has_sample() &&
                                          disc.contains(from_message(stored.entry().position()));
                                 });
  };
  EXPECT_GT(2 * stops_inside(area), 3 * stops_inside("changes=[]"));
}

TEST(Retasking, AZoneOverABoatsHomeIsRefusedWithTheReason) {
  const pb::Record record = sound_record(small_mission(
      {kDock,
       "changes=[{kind='keep-out', name='z', place=[-87.5077, 47.6077], radius_m=50, at_s=300}]"}));
  const auto refused =
      std::ranges::find(record.events(), pb::Event::CHANGE_REFUSED, &pb::Event::kind);
  ASSERT_NE(refused, record.events().end());
  EXPECT_THAT(refused->reason(), HasSubstr("cover the home"));
}

TEST(Retasking, AZoneThatWouldPutHomeBeyondABoatsRangeIsRefused) {
  Scenario scenario = small_mission({"fleet.boats=1", kDock});
  const Point home = locate(scenario.mission.fleet().launch(0), scenario.water()).value();
  const Point away = home + Point{200, -660};
  pb::Change& go = *scenario.mission.add_changes();
  go.set_kind(pb::Change::GOTO);
  go.set_at_s(1);
  go.set_boat("boat-1");
  *go.mutable_place() = place_of(away, scenario.water());
  add_keep_out(scenario, between(home, away, 0.5), 310, 470);
  const pb::Record record = sound_record(scenario);
  const auto refused =
      std::ranges::find(record.events(), pb::Event::CHANGE_REFUSED, &pb::Event::kind);
  ASSERT_NE(refused, record.events().end());
  EXPECT_THAT(refused->reason(), HasSubstr("beyond its range"));
}

TEST(Retasking, AMissionEndsThoughABoatCannotLeaveANewZone) {
  Scenario scenario = small_mission({"faults=[{kind='motor-stall', target='boat-1', at_s=300}]"});
  const Point stalled = from_message(sound_record(scenario).members(0).report().position());
  add_keep_out(scenario, stalled, 40, 400);
  EXPECT_EQ(sound_record(scenario).members(0).report().phase(), pb::Report::STRANDED);
}

TEST(Recovery, BoatsDeliverAgainWhatAnOldOrEmptyStoreLacks) {
  for (const std::string kind : {"store-rollback", "store-lost"}) {
    const pb::Record record = sound_record(
        small_mission({"faults=[{kind='crash', target='coordinator', at_s=350, for_s=5}, "
                       "{kind='crash', target='coordinator', at_s=400, for_s=5},"
                       "{kind='" +
                       kind + "', target='coordinator', at_s=500, for_s=30}]"}));
    EXPECT_GE(record.epoch() + record.state().epoch_offset(), 4) << kind;
    EXPECT_EQ(count_events(record, pb::Event::HOME), 3) << kind;
  }
}

TEST(Recovery, ATaskThatWasNumberedWhileItsBoatWasUnheardStillReachesIt) {
  // Some age of the backup makes the number of the drop that of the task which the boat holds.
  for (int age_s = 150; age_s <= 450; age_s += 60) {
    const pb::Record record = sound_record(small_mission(
        {fmt::format("faults=[{{kind='partition', at_s=392, for_s=400}}, {{kind='drop', "
                     "target='boat-1', at_s=396}},"
                     "{{kind='store-rollback', target='coordinator', at_s=499, for_s=30, size={}}},"
                     "{{kind='crash', target='coordinator', at_s=600, for_s=30}}]",
                     age_s)}));
    EXPECT_EQ(count_events(record, pb::Event::HOME), 3) << age_s;
  }
}

}  // namespace
}  // namespace flotilla::test
