// Wind and current, stuck sensors, radios and sorties, in virtual time.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "messages/convert/convert.hpp"
#include "messages/wire/spec_parts.hpp"
#include "tests/runtime/trials.hpp"

namespace flotilla::test {
namespace {

using testing::HasSubstr;

TEST(Drift, CostsWhatATriangleOfVelocitiesSays) {
  const Drift east({0.6, 0}, {});
  EXPECT_DOUBLE_EQ(east.cost_m(Path{{0, 0}, {-100, 0}}, 1), 250);
  EXPECT_DOUBLE_EQ(east.cost_m(Path{{0, 0}, {0, 100}}, 1), 125);
  EXPECT_DOUBLE_EQ(east.cost_m(Path{{0, 0}, {100, 0}}, 1), 100);
  const Point west_wind =
      steady_drift(small_mission({"wind.speed_mps=10", "wind.from_deg=270"}).mission);
  EXPECT_NEAR(distance_m(west_wind, {0.3, 0}), 0, 1e-12);
}

TEST(Drift, AllBoatsGetHomeInACurrentWhetherOrNotItWasForecast) {
  for (const char* current :
       {"current.speed_mps=0.96", "faults=[{kind='current', at_s=0, size=0.96}]"}) {
    const pb::Record record =
        sound_record(small_mission({"fleet.boats=6", "fleet.range_m=2500", current}));
    EXPECT_EQ(count_events(record, pb::Event::HOME), 6) << current;
  }
}

TEST(Drift, AMissionEndsThoughAStalledBoatIsCarriedAshore) {
  const pb::Record record = sound_record(small_mission(
      {"current.speed_mps=0.5", "radio.rate_bps=2400",
       "faults=[{kind='motor-stall', target='boat-1', at_s=100}]", "link.grace_s=3000"}));
  // It is aground within five minutes. How often its fix then wanders off the land is chance.
  for (const pb::Event& event : record.events()) {
    EXPECT_FALSE(event.kind() == pb::Event::RECOVERED &&
                 event.time_s() > record.state().time_s() / 2)
        << "it still takes itself for recovered at " << event.time_s();
  }
}

TEST(StuckSensor, TheOtherBoatsCoverItsWater) {
  const Scenario scenario =
      small_mission({"planner=horizon", "fleet.boats=4", "fleet.range_m=5000",
                     "faults=[{kind='sensor-stuck', target='boat-1', at_s=100}]"});
  const pb::Record record = sound_record(scenario);
  double widest_gap_m = 0;
  for (const Point node : scenario.water().nodes()) {
    double gap_m = HUGE_VAL;
    for (const pb::StoredEntry& stored : record.entries()) {
      if (stored.entry().has_sample() && stored.boat() != "boat-1")
        gap_m = std::min(gap_m, distance_m(node, from_message(stored.entry().position())));
    }
    widest_gap_m = std::max(widest_gap_m, gap_m);
  }
  EXPECT_LT(widest_gap_m, 350);
}

TEST(Radio, ALostStoreWaitsForABoatThatIsOutOfReach) {
  // The others are home long before the slow boat, of which the new store knows nothing.
  const pb::Record record = sound_record(
      small_mission({"planner=horizon", kDock, "radio.range_m=150",
                     "boats=[{name='far', range_m=4000, speed_mps=0.8}]",
                     "changes=[{kind='goto', boat='far', place=[-87.5075, 47.5944], at_s=1}]",
                     "faults=[{kind='store-lost', target='coordinator', at_s=600, for_s=30}]"}));
  const auto finish = std::ranges::find(record.events(), pb::Event::FINISHED, &pb::Event::kind);
  EXPECT_EQ(std::ranges::count(record.events().begin(), finish, pb::Event::HOME, &pb::Event::kind),
            3);
}

TEST(Radio, BoatsWorkOutOfReachAndTwentyShareASlowLink) {
  const Scenario scenario = small_mission(
      {"planner=horizon", "fleet.boats=20", "radio.range_m=300", "radio.rate_bps=2400"});
  const pb::Record record = sound_record(scenario);
  EXPECT_EQ(count_events(record, pb::Event::LOST), 0);
  const Disc range = radio_range(scenario).value();
  EXPECT_GT(std::ranges::count_if(record.entries(),
                                  [&](const pb::StoredEntry& stored) {
                                    return stored.entry().has_sample() &&
                                           !range.contains(from_message(stored.entry().position()));
                                  }),
            20);
  double bytes = 0;
  for (const pb::Member& member : record.members())
    bytes += static_cast<double>(member.link().bytes_from_boat() + member.link().bytes_to_boat());
  EXPECT_LT(bytes / 20 / record.state().time_s(), 12);
}

RC_GTEST_PROP(Radio, ASpecCrossesInPartsThatAreLostRepeatedOrOfAnotherSpec, (std::uint64_t seed)) {
  static const pb::MissionSpec spec = to_mission_spec(small_mission());
  static const std::string packed = pack(spec);
  Rng rng(seed);
  pb::SpecPart gathered = part_of("another spec", 0, 4);
  std::optional<pb::MissionSpec> whole;
  for (int round = 0; !whole; ++round) {
    RC_ASSERT(round < 1000);
    const std::uint64_t offset =
        rng.chance(0.7) ? gathered.data().size() : rng.below(packed.size());
    whole = gather(part_of(packed, offset, 1 + rng.below(packed.size() / 4)), gathered).value();
  }
  whole->clear_mission_time_s();
  RC_ASSERT(pack(*whole) == packed);
}

TEST(Sorties, BoatsRechargeAndGoOutAgainEachDay) {
  const pb::Record record = sound_record(
      small_mission({"planner=random", "fleet.boats=2", "fleet.range_m=800", "fleet.sorties=2",
                     "fleet.days=2", "fleet.recharge_s=500", "link.lease_s=300"}));
  EXPECT_EQ(count_events(record, pb::Event::REJOINED), 2 * 3);
  EXPECT_GT(record.state().time_s(), 86'400 + 500);
  for (const pb::Member& member : record.members())
    EXPECT_GT(member.report().travelled_m(), 3 * 800);
}

TEST(PlantedFault, BoatThatFloodsTheNetwork) {
  const auto flood = [sent = false](std::vector<Message>& messages) mutable {
    if (!messages.empty() && !std::exchange(sent, true))
      messages.resize(7000, Message(messages.back()));
  };
  const auto violation =
      run_trial(small_mission(), {.wrap = meddle_with("boat-1", {.outgoing = flood})}).violation;
  ASSERT_TRUE(violation);
  EXPECT_THAT(violation->what, HasSubstr("piled up"));
}

}  // namespace
}  // namespace flotilla::test
