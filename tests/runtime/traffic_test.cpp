// Separation, wind and current, radios, sorties and changes of plan, in virtual time.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/mission/closest_approach.hpp"
#include "core/mission/separation.hpp"
#include "core/mission/track_thinner.hpp"
#include "messages/convert.hpp"
#include "messages/journal_format.hpp"
#include "messages/spec_parts.hpp"
#include "messages/zones.hpp"
#include "sim/chaos/trial.hpp"
#include "tests/runtime/scenarios.hpp"

namespace flotilla::test {
namespace {

using testing::HasSubstr;

constexpr const char* kDock = "fleet.launch=[-87.5077, 47.6077]";

pb::Record sound_record(const Scenario& scenario) {
  Trial trial = run_trial(scenario);
  EXPECT_FALSE(trial.violation) << trial.violation->what;
  return std::move(trial.record);
}

int count_events(const pb::Record& record, pb::Event::Kind kind) {
  return static_cast<int>(std::ranges::count(record.events(), kind, &pb::Event::kind));
}

void add_keep_out(Scenario& scenario, Point centre, double radius_m, double at_s) {
  pb::Change& zone = *scenario.mission.add_changes();
  zone.set_kind(pb::Change::KEEP_OUT);
  zone.set_at_s(at_s);
  zone.set_name("z");
  zone.set_radius_m(radius_m);
  *zone.mutable_place() = place_of(centre, scenario.water());
}

Point random_point(Rng& rng, double half_m) {
  const double x = rng.uniform(-half_m, half_m);
  return {x, rng.uniform(-half_m, half_m)};
}

Point position_at(const std::vector<TrackFix>& track, double time_s) {
  const auto next = std::ranges::lower_bound(track, time_s, {}, &TrackFix::time_s);
  if (next == track.begin() || next == track.end())
    return (next == track.end() ? track.back() : *next).position;
  const TrackFix& last = *(next - 1);
  return between(last.position, next->position,
                 (time_s - last.time_s) / (next->time_s - last.time_s));
}

/// Runs and rests, with a fix every second.
std::vector<TrackFix> random_track(Rng& rng) {
  std::vector<TrackFix> track = {{random_point(rng, 200), 0}};
  Point velocity;
  for (int second = 1; second <= 300; ++second) {
    if (rng.chance(0.05)) velocity = rng.chance(0.3) ? Point{} : random_point(rng, 2);
    track.push_back({track.back().position + velocity, static_cast<double>(second)});
  }
  return track;
}

RC_GTEST_PROP(Separation, AFreeRunNeverComesNearerThanItMustToAnyPlaceThatANeighbourMayBe,
              (std::uint64_t seed)) {
  constexpr double kKeepM = 10;
  Rng rng(seed);
  const Point position = random_point(rng, 40);
  const Neighbour other{position, rng.uniform(0, 6)};
  RC_PRE(length_m(other.position) > kKeepM);
  const Point course = unit_vector(rng.uniform(0, 7));
  const double run_m = std::min(free_run_m({}, course, {&other, 1}, kKeepM), 100.0);
  for (int i = 0; i < 50; ++i) {
    const Point there = other.position + unit_vector(rng.uniform(0, 7)) * other.uncertainty_m;
    RC_ASSERT(distance_m(course * rng.uniform(0, run_m), there) >=
              std::min(kKeepM, length_m(there)) - 1e-9);
  }
}

RC_GTEST_PROP(Tracks, AThinnedOneStaysWithinItsToleranceAtEveryTime, (std::uint64_t seed)) {
  Rng rng(seed);
  const std::vector<TrackFix> whole = random_track(rng);
  TrackThinner thinner(0.2);
  std::vector<TrackFix> kept;
  for (const TrackFix& fix : whole) thinner.observe(fix, kept);
  thinner.close(kept);
  RC_ASSERT(kept.size() < whole.size() / 4);
  for (const TrackFix& fix : whole)
    RC_ASSERT(distance_m(position_at(kept, fix.time_s), fix.position) <= 0.2);
}

TEST(Tracks, TheClosestApproachIsThatOfAFineSearch) {
  Rng rng(3);
  std::vector<std::vector<TrackFix>> tracks;
  std::generate_n(std::back_inserter(tracks), 5, [&] { return random_track(rng); });
  double least_m = HUGE_VAL;
  for (int step = 0; step <= 6000; ++step) {
    for (std::size_t one = 0; one < tracks.size(); ++one) {
      for (std::size_t other = 0; other < one; ++other) {
        least_m = std::min(least_m, distance_m(position_at(tracks[one], step / 20.0),
                                               position_at(tracks[other], step / 20.0)));
      }
    }
  }
  EXPECT_NEAR(closest_approach(tracks, [](auto, auto) { return true; })->distance_m, least_m, 0.05);
}

TEST(Separation, BoatsFromOneDockLeaveAndLandInTurn) {
  for (const char* hearing : {"fleet.transponders=true", "fleet.transponders=false"}) {
    const pb::Record record = sound_record(
        small_mission({"planner=random", "fleet.boats=12", "fleet.range_m=900", kDock, hearing}));
    EXPECT_EQ(count_events(record, pb::Event::HOME), 12) << hearing;
    EXPECT_EQ(count_events(record, pb::Event::TROUBLE), 0) << hearing;
  }
}

/// Two ponds, and between them a channel in which boats cannot pass.
Scenario dumbbell(const std::vector<std::string>& settings) {
  const Path shore = {{-350, -100}, {-100, -100}, {-100, -7}, {100, -7}, {100, -100}, {350, -100},
                      {350, 100},   {100, 100},   {100, 7},   {-100, 7}, {-100, 100}, {-350, 100}};
  const auto water = WaterMap::build({.water = {{shore}}, .shore_margin_m = 4}).value();
  return mission_on({SurveyArea::of_water(water), std::make_shared<std::vector<Raster>>()},
                    settings);
}

TEST(Separation, BoatsThatMeetInNarrowsDoNotDeadlock) {
  for (const char* launches : {"fleet.launch=[-340, 0]", "fleet.launch=[[-340, 0], [340, 0]]"}) {
    for (const char* seed : {"seed=1", "seed=2", "seed=3"}) {
      const pb::Record record = sound_record(
          dumbbell({"planner=random", "fleet.boats=4", "fleet.range_m=3000", launches, seed}));
      EXPECT_EQ(count_events(record, pb::Event::HOME), 4) << launches << seed;
    }
  }
}

TEST(Separation, BoatsLaunchOverALinkThatIsSlowerThanTheirHeartbeat) {
  const pb::Record record =
      sound_record(small_mission({"faults=[{kind='delay',size=4,at_s=0}]", kDock}));
  EXPECT_EQ(count_events(record, pb::Event::HOME), 3);
}

TEST(PlantedFault, BoatThatHearsOfNoNeighbour) {
  const Scenario scenario = small_mission({"fleet.boats=6", "fleet.transponders=false", kDock});
  const auto deafen = [](std::vector<Message>& messages) {
    for (Message& message : messages) {
      if (!message.envelope.has_order()) continue;
      message.envelope.mutable_order()->clear_neighbours();
      message.envelope.mutable_order()->clear_stay_ashore();
    }
  };
  EXPECT_FALSE(run_trial(scenario).violation);
  const auto violation =
      run_trial(scenario, {.wrap = meddle_with(kCoordinator, {.outgoing = deafen})}).violation;
  ASSERT_TRUE(violation);
  EXPECT_EQ(violation->guarantee, 8);
}

TEST(Separation, CrowdedBoatsWithLittleRangeAllGetHome) {
  const pb::Record record = sound_record(small_mission(
      {"planner=random", "fleet.boats=200", "fleet.range_m=500", "fleet.transponders=false"}));
  EXPECT_EQ(count_events(record, pb::Event::HOME), 200);
}

TEST(Separation, BoatsThatHearOnlyFromShoreLaunchHoweverFarApartTheirDocksAre) {
  for (int apart_m = 8; apart_m <= 50; apart_m += 6) {
    Scenario scenario = small_mission(
        {"planner=random", "fleet.boats=2", "fleet.range_m=500", "fleet.transponders=false"});
    for (const double east_m : {0.0, 1.0 * apart_m})
      *scenario.mission.mutable_fleet()->add_launch() =
          place_of({200 + east_m, 0}, scenario.water());
    const pb::Record record = sound_record(scenario);
    for (const pb::Member& boat : record.members())
      EXPECT_GT(boat.report().travelled_m(), 200) << apart_m;
  }
}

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
  EXPECT_LT(count_events(record, pb::Event::RECOVERED), 10) << "only while the drift helps it";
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
