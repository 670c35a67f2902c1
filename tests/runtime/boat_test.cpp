// The boat and its parts, on a vehicle that goes only where the test puts it.
#include "actors/boat/boat.hpp"

#include "messages/convert/convert.hpp"
#include "messages/convert/zones.hpp"
#include "messages/wire/wire.hpp"
#include "tests/runtime/scenarios.hpp"

namespace flotilla::test {
namespace {

using testing::HasSubstr;

struct PuppetVehicle final : Vehicle {
  VehicleState state() override { return now; }
  void go_to(Point place) override { goal = place; }
  void halt() override { goal.reset(); }
  [[nodiscard]] double poll_period_s() const override { return 1; }
  [[nodiscard]] double arrival_radius_m() const override { return 1; }

  VehicleState now{.position = Point{}, .range_left_m = 5000};
  std::optional<Point> goal;
};

Path square(Point centre, double half_m) {
  return {centre + Point{-half_m, -half_m}, centre + Point{half_m, -half_m},
          centre + Point{half_m, half_m}, centre + Point{-half_m, half_m}};
}

TEST(PositionWatch, TrustsTheEndOfAJumpThatPassedUnderWayAndNoOtherJump) {
  const auto water = WaterMap::build({.water = {{square({}, 400)}}, .shore_margin_m = 5}).value();
  PositionWatch watch(*water);
  const auto trusts = [&](Point fix, double travelled_m) {
    return watch.check_fix({.position = fix, .travelled_m = travelled_m}).has_value();
  };
  ASSERT_TRUE(trusts({0, 0}, 0));
  ASSERT_TRUE(trusts({3, 7}, 3));
  ASSERT_TRUE(trusts({6, 7}, 6));
  EXPECT_FALSE(trusts({6, 14}, 6));
  EXPECT_TRUE(trusts({6, 0}, 6));
  EXPECT_FALSE(trusts({6, -7}, 6));
}

class Afloat : public testing::Test {
 protected:
  static constexpr Point kHome{-200, 0};
  static constexpr Point kBehindIsland{200, 0};
  static constexpr Point kOtherPond{1000, 0};

  /// A lake with an island in its middle, and a pond that is cut off from it.
  static std::shared_ptr<const Scenario> make_scenario() {
    auto made = std::make_shared<Scenario>(small_mission());
    made->geography.area = SurveyArea::of_water(
        WaterMap::build({.water = {{square({}, 400), {square({}, 100)}}, {square(kOtherPond, 300)}},
                         .shore_margin_m = 5})
            .value());
    return made;
  }

  Afloat() { vehicle->now.position = kHome; }

  [[nodiscard]] const WaterMap& water() const { return scenario->water(); }

  std::unique_ptr<Boat> start_boat() {
    pb::JournalHeader header;
    header.set_boat("b");
    *header.mutable_home() = to_message(kHome);
    auto boat = std::make_unique<Boat>(
        BoatSetup{.scenario = scenario,
                  .vehicle = vehicle,
                  .full_range_m = 5000,
                  .speed_mps = 1,
                  .sensors = {{"b/probe", 1}},
                  .on_end = [this](const Result<>& outcome) { ended = outcome; },
                  .on_refusal = [this](const std::string& cause) { warning = cause; }},
        Journal::open(journal, header).value());
    boat->wake(0, effects);
    return boat;
  }

  static Message refusal() {
    Message message;
    message.envelope.mutable_refusal()->set_reason("another mission");
    return message;
  }

  static Message order(std::uint64_t serial, const Task& task) {
    Message message;
    pb::Order& order = *message.envelope.mutable_order();
    order.set_serial(serial);
    order.set_revision(1);
    order.set_lease_s(20);
    *order.mutable_task() = to_message(task);
    return message;
  }

  std::shared_ptr<const Scenario> scenario = make_scenario();
  std::shared_ptr<PuppetVehicle> vehicle = std::make_shared<PuppetVehicle>();
  std::shared_ptr<MemoryFile> journal = std::make_shared<MemoryFile>();
  Lookout lookout{{}, nullptr};
  Navigator navigator{water(), *vehicle, lookout, kHome, Rng(1)};
  Effects effects;
  std::optional<Result<>> ended;
  std::string warning;
};

using BoatTest = Afloat;
using RangeGuardTest = Afloat;
using NavigatorTest = Afloat;

TEST(BoatStates, OnlyAReturningBoatArrivesAndOnlyABoatAtHomeIsReleased) {
  using enum BoatState;
  for (const BoatState state : {kWaiting, kWorking, kReturning, kHome, kReleased, kStranded}) {
    EXPECT_EQ(next_state(state, BoatEvent::kControlLost), kStranded);
    EXPECT_EQ(next_state(state, BoatEvent::kArrived).has_value(), state == kReturning);
    EXPECT_EQ(next_state(state, BoatEvent::kReleaseOrdered).has_value(), state == kHome);
    const bool stays = state == kHome || state == kReleased;
    EXPECT_EQ(next_state(state, BoatEvent::kCalledHome), stays ? state : kReturning);
  }
}

TEST_F(BoatTest, RefusedAwayFromHomeItStaysUpWhateverItsState) {
  const std::vector<VehicleState> states = {
      {.position = kBehindIsland, .range_left_m = 5000},
      {.position = kBehindIsland, .range_left_m = 5000, .unavailable = "a pilot has it"},
      {.position = kOtherPond, .range_left_m = 10},
      {.range_left_m = 5000}};
  for (const VehicleState& state : states) {
    vehicle->now = state;
    warning.clear();
    Message refused = refusal();
    start_boat()->receive(refused, 1, effects);
    EXPECT_FALSE(ended);
    EXPECT_THAT(warning, HasSubstr("another mission"));
  }
}

TEST_F(BoatTest, RefusedAtHomeItEndsWithTheCause) {
  Message refused = refusal();
  start_boat()->receive(refused, 1, effects);
  EXPECT_THAT(ended.value().error().message, HasSubstr("another mission"));
}

TEST_F(BoatTest, AHoldStopsItEvenWithoutALease) {
  const auto boat = start_boat();
  Message work = order(1, FollowRoute{{{kBehindIsland}}});
  boat->receive(work, 1, effects);
  ASSERT_TRUE(vehicle->goal);
  Message hold;
  hold.envelope.mutable_order()->set_serial(3);
  hold.envelope.mutable_order()->set_paused(true);
  boat->receive(hold, 2, effects);
  EXPECT_FALSE(vehicle->goal);
  Message overtaken = order(2, FollowRoute{{{kBehindIsland}}});
  boat->receive(overtaken, 3, effects);
  EXPECT_FALSE(vehicle->goal);
}

TEST_F(RangeGuardTest, TurnsBackWithItsReserveForTheWayRoundTheIsland) {
  const double way_m = water().route_length_m(kBehindIsland, kHome);
  ASSERT_GT(way_m, distance_m(kBehindIsland, kHome) + 50);
  RangeGuard guard(water(), {}, 1000, kHome);
  guard.update(kBehindIsland, 0, way_m + 51);
  EXPECT_FALSE(guard.at_reserve());
  guard.update(kBehindIsland, 2, way_m + 49);
  EXPECT_TRUE(guard.at_reserve());
  guard.update(kHome, 500, 90);
  EXPECT_TRUE(guard.at_reserve()) << "until the battery is changed";
  guard.update(kHome, 500, 1000);
  EXPECT_FALSE(guard.at_reserve());
  EXPECT_EQ(guard.battery_swaps(), 1);
}

TEST_F(RangeGuardTest, WithNoRouteHomeItCountsOnRetracingItsWay) {
  RangeGuard guard(water(), {}, 3000, kHome);
  guard.update(kHome, 0, 3000);
  guard.update(kOtherPond, 1500, 1500);
  EXPECT_TRUE(guard.at_reserve());

  RangeGuard restarted(water(), {}, 3000, kHome);
  restarted.update(kOtherPond, 0, 1000);
  EXPECT_TRUE(restarted.at_reserve()) << "home is further than that in a straight line";
}

TEST_F(NavigatorTest, GoesRoundLandLegByLeg) {
  Point position = kHome;
  int legs = 0;
  for (; navigator.steer(position, kBehindIsland, 0) == SteerProgress::kUnderWay; ++legs) {
    ASSERT_LT(legs, 50);
    EXPECT_TRUE(water().is_clear(position, *vehicle->goal));
    position = *vehicle->goal;
  }
  EXPECT_GE(legs, 3);
  EXPECT_EQ(position, kBehindIsland);
  EXPECT_EQ(navigator.steer(position, kOtherPond, 0), SteerProgress::kNoWay);
  EXPECT_FALSE(vehicle->goal);
}

TEST_F(NavigatorTest, IsStalledAfterAMinuteWithNoProgressUntilItMovesAgain) {
  const Point goal = kHome + Point{0, 200};
  navigator.steer(kHome, goal, 0);
  navigator.steer(kHome, goal, 59);
  EXPECT_FALSE(navigator.stalled());
  navigator.steer(kHome, goal, 61);
  EXPECT_TRUE(navigator.stalled());
  navigator.steer(kHome + Point{0, 5}, goal, 62);
  EXPECT_FALSE(navigator.stalled());
}

TEST_F(NavigatorTest, PlotsItsWayRoundAnotherBoatAfreshOnANewChart) {
  struct Moored final : Transponder {
    [[nodiscard]] std::uint64_t channel() const override { return 1; }
    void announce(const std::optional<Neighbour>& /*self*/) override {}
    void listen(Point /*position*/, std::vector<Neighbour>& heard) const override {
      heard.push_back({kHome + Point{0, 20}, 0, 1000});
    }
  };
  pb::Mission mission = scenario->mission;
  mission.mutable_fleet()->set_separation_m(5);
  Lookout watching(mission, std::make_shared<Moored>());
  Navigator careful(water(), *vehicle, watching, kHome, Rng(1));
  const auto steer = [&](double time_s) {
    watching.begin_step(kHome, time_s);
    careful.begin_step({.speed_mps = 1.6, .watchdog_s = 0});
    careful.steer(kHome, kHome + Point{0, 100}, time_s);
  };
  steer(0);
  const Point corner = vehicle->goal.value();
  ASSERT_GT(std::abs(corner.x - kHome.x), 5);

  pb::Change change;
  change.set_kind(pb::Change::KEEP_OUT);
  change.set_name("z");
  change.set_radius_m(2);
  *change.mutable_place() = place_of(corner, water());
  pb::Zones zones;
  *zones.add_zones() = zone_of(change, water()).value();
  const auto closed = area_with(*scenario, zones).value();
  careful.set_workspace(closed->workspace_of("b"));
  steer(1);
  EXPECT_NE(vehicle->goal, corner);
}

class TaskRunnerTest : public Afloat {
 protected:
  static Moment at(Point position, double time_s) { return {time_s, {time_s, position}, position}; }

  SensorBank sensors{"b", 1, 0};
  TaskRunner runner{"b", *scenario, navigator, sensors};
  const double dwell_s = scenario->mission.fleet().dwell_s();
};

TEST_F(TaskRunnerTest, DwellsAndMeasuresAtAStopAndEndsWhereTheRouteLeavesTheWater) {
  runner.begin(4, to_message(FollowRoute{{{kHome}, {Point{}}, {kBehindIsland}}}));
  EXPECT_EQ(runner.step(at(kHome, 0)), dwell_s);
  EXPECT_FALSE(sensors.measuring());
  runner.step(at(kHome, dwell_s));
  EXPECT_TRUE(sensors.measuring());
  const pb::Entry entry = runner.measured({7}).value();
  EXPECT_EQ(entry.sample().revision(), 4);
  EXPECT_EQ(entry.sample().values(0), 7);
  runner.step(at(kHome, dwell_s + 1));
  EXPECT_TRUE(runner.done());
}

TEST_F(TaskRunnerTest, ASuspendedDwellStartsAgain) {
  runner.begin(1, to_message(FollowRoute{{{kHome}}}));
  runner.step(at(kHome, 0));
  runner.suspend();
  EXPECT_EQ(runner.step(at(kHome, 100)), 100 + dwell_s);
}

TEST_F(TaskRunnerTest, AnUnknownBehaviourIsTroubleThatNamesIt) {
  runner.begin(1, to_message(CustomTask{"folow-route"}));
  EXPECT_TRUE(runner.done());
  EXPECT_THAT(runner.trouble(), HasSubstr("unknown behaviour 'folow-route'"));
}

TEST(Odometer, CarriesOnFromItsJournalWhateverTheVehicleCounts) {
  for (const double vehicle_m : {0.0, 1200.0}) {
    Odometer odometer(1000, Point{0, 0});
    odometer.update(vehicle_m, Point{30, 40});
    odometer.update(vehicle_m + 10, Point{30, 50});
    EXPECT_DOUBLE_EQ(odometer.total_m(), 1060);
  }
}

}  // namespace
}  // namespace flotilla::test
