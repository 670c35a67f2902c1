// Boats that keep apart, and the tracks that show it, in virtual time.
#include "core/mission/separation.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/mission/closest_approach.hpp"
#include "core/mission/track_thinner.hpp"
#include "messages/convert/convert.hpp"
#include "messages/convert/zones.hpp"
#include "tests/runtime/trials.hpp"

namespace flotilla::test {
namespace {

Point random_point(Rng& rng, double half_m) {
  const double x = rng.uniform(-half_m, half_m);
  return {x, rng.uniform(-half_m, half_m)};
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

}  // namespace
}  // namespace flotilla::test
