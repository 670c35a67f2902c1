#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <numbers>

#include "actors/boat/boat.hpp"
#include "sim/memory_storage.hpp"
#include "sim/world/simulated_hull.hpp"
#include "tests/onboard/fake_rover.hpp"

namespace flotilla::test {
namespace {

using namespace mavlink;
using testing::HasSubstr;

constexpr double kSpeedMps = 2;
constexpr double kRangeM = 1000;
constexpr Point kFarGoal{0, 200};

class Rig {
 public:
  virtual ~Rig() = default;
  virtual Vehicle& vehicle() = 0;
  virtual Point true_position() = 0;
  virtual void lose_gps() = 0;

  /// Returns the last state, or with `polling` off a blank one.
  VehicleState run(double seconds, bool polling = true) {
    constexpr double kStepS = 0.1;
    VehicleState state;
    for (long step = 0; step < std::lround(seconds / kStepS); ++step) {
      clock.now_s += kStepS;
      advance(kStepS);
      if (polling) state = vehicle().state();
    }
    return state;
  }

  ManualClock clock;

 private:
  virtual void advance(double step_s) = 0;
};

class SimulatedRig final : public Rig {
 public:
  Vehicle& vehicle() override { return hull_; }
  Point true_position() override { return hull_.true_position(); }
  void lose_gps() override {
    pb::Fault fault;
    fault.set_kind(pb::Fault::GPS_LOSS);
    injector_->inject(fault);
  }

 private:
  void advance(double /*step_s*/) override { hull_.catch_up(); }

  SimulatedPond pond_{clock};
  std::shared_ptr<FaultInjector> injector_ = pond_.injector();
  SimulatedHull hull_{{{}, {}, kSpeedMps, kRangeM, kRangeM}, injector_, Rng(1)};
};

class RoverRig : public Rig {
 public:
  explicit RoverRig(const pb::AutopilotSettings& settings = {})
      : autopilot(settings, std::make_unique<WirePort>(wire), clock) {
    wire.device = [this](std::string_view bytes) { fake.hear(bytes); };
  }
  Vehicle& vehicle() override { return rover; }
  Point true_position() override { return fake.position; }
  void lose_gps() override { fake.fix_type = 1; }

  Wire wire;
  FakeAutopilot fake{wire};
  std::function<void()> each_step = [] {};
  Autopilot autopilot;
  SimulatedPond pond{clock};
  Rover rover{
      {.water = &pond.water(), .origin = kOrigin, .speed_mps = kSpeedMps, .range = {kRangeM}},
      autopilot};

 private:
  void advance(double step_s) override {
    fake.advance(step_s);
    each_step();
  }
};

template <class Kind>
class VehicleContract : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(rig.run(2).unavailable, "");
    rig.vehicle().go_to(kFarGoal);
  }

  void expect_at_rest(bool polling) {
    const Point before = rig.true_position();
    EXPECT_GT(distance_m(before, kFarGoal), 100);
    rig.run(20, polling);
    EXPECT_EQ(rig.true_position(), before);
  }

  Kind rig;
};
using Rigs = testing::Types<SimulatedRig, RoverRig>;
TYPED_TEST_SUITE(VehicleContract, Rigs);

TYPED_TEST(VehicleContract, RunsStraightToItsGoalAndAccountsForTheWay) {
  const VehicleState under_way = this->rig.run(50);
  EXPECT_NEAR(under_way.position->x, 0, 0.1);
  EXPECT_NEAR(under_way.position->y, 50 * kSpeedMps, 7);
  EXPECT_NEAR(under_way.heading_rad, std::numbers::pi / 2, 0.01);
  const VehicleState there = this->rig.run(100);
  EXPECT_LE(distance_m(*there.position, kFarGoal), this->rig.vehicle().arrival_radius_m());
  EXPECT_NEAR(there.travelled_m, 200, 1);
  EXPECT_NEAR(there.range_left_m, kRangeM - 200, 1);
}

TYPED_TEST(VehicleContract, RepeatingTheGoalChangesNothing) {
  TypeParam told_once;
  told_once.run(2);
  told_once.vehicle().go_to(kFarGoal);
  told_once.run(10);
  for (int step = 0; step < 100; ++step) {
    this->rig.vehicle().go_to(kFarGoal);
    this->rig.run(0.1);
  }
  EXPECT_EQ(this->rig.true_position(), told_once.true_position());
}

TYPED_TEST(VehicleContract, HaltsAndGoesOnAgain) {
  this->rig.run(10);
  this->rig.vehicle().halt();
  this->expect_at_rest(true);
  this->rig.vehicle().go_to({});
  EXPECT_LE(length_m(*this->rig.run(30).position), this->rig.vehicle().arrival_radius_m());
}

TYPED_TEST(VehicleContract, StopsSoonAfterItsBoatStopsPolling) {
  this->rig.run(10);
  this->rig.run(7, false);
  this->expect_at_rest(false);
}

TYPED_TEST(VehicleContract, HasNoPositionAndStopsWithoutGps) {
  this->rig.run(10);
  this->rig.lose_gps();
  EXPECT_FALSE(this->rig.run(1).position);
  this->expect_at_rest(true);
}

class RoverTest : public testing::Test, protected RoverRig {
 protected:
  void SetUp() override { ASSERT_EQ(run(2).unavailable, ""); }

  void get_under_way() {
    rover.go_to(kFarGoal);
    run(2);
    ASSERT_TRUE(fake.goal);
  }
};

TEST_F(RoverTest, RepeatsALostGoalAtOnceAndOtherwiseSendsOneASecond) {
  fake.goals_to_lose = 3;
  get_under_way();
  const int before = fake.goals_heard;
  rover.go_to({0, -200});
  run(30);
  EXPECT_NEAR(fake.goals_heard - before, 26, 4);
}

TEST_F(RoverTest, LeavesABoatThatHasArrivedToKeepStation) {
  rover.go_to({0, 20});
  run(15);
  const int before = fake.goals_heard;
  run(30);
  EXPECT_EQ(fake.goals_heard, before);
}

TEST_F(RoverTest, GivesNoGoalMoreThanAFewSecondsAhead) {
  get_under_way();
  const Point before = fake.position;
  run(6, false);
  EXPECT_EQ(fake.position, fake.goal);
  EXPECT_LT(distance_m(before, fake.position), 5 * kSpeedMps);
}

TEST_F(RoverTest, GoesAsternWhenTheShoreIsTooNearToTurnAhead) {
  fake.position = {0, 299.2};
  run(1);
  rover.go_to({0, 280});
  each_step = [&] { ASSERT_LE(fake.position.y, 299.3); };
  EXPECT_LT(distance_m(*run(20).position, {0, 280}), 1);
}

TEST_F(RoverTest, CallsForAPilotWhenNeitherTurnIsClear) {
  fake.position = {299.9, 299.9};
  fake.heading_rad = 3 * std::numbers::pi / 4;
  run(1);
  rover.go_to({280, 280});
  EXPECT_THAT(run(1).unavailable, HasSubstr("a pilot must take it out"));
}

TEST(Margin, CoversTheLargestOfTheBoatsExcursions) {
  const auto least_m = [](const std::map<std::string, double>& changes, double speed_mps,
                          double current_mps = 0) {
    Parameters parameters;
    for (const auto& [name, value] : changes) parameters.handle(name, value);
    EXPECT_FALSE(parameters.margin_m({}, {speed_mps, current_mps, 3.9}));
    return parameters.margin_m({}, {speed_mps, current_mps, 100}).value();
  };
  EXPECT_DOUBLE_EQ(least_m({}, 1.5), 4);
  EXPECT_DOUBLE_EQ(least_m({}, 3), 7);
  EXPECT_DOUBLE_EQ(least_m({{"ATC_DECEL_MAX", 0.25}, {"FS_ACTION", 6}}, 1.5), 6.3);
  EXPECT_DOUBLE_EQ(least_m({{"ATC_STR_RAT_MAX", 15}}, 1.5), 6.8);
  EXPECT_DOUBLE_EQ(least_m({}, 1.5, 0.5), 4.5);
  EXPECT_DOUBLE_EQ(least_m({{"FS_ACTION", 2}, {"FS_GCS_TIMEOUT", 1}}, 1.5), 7);
  EXPECT_DOUBLE_EQ(least_m({{"FS_ACTION", 6}, {"FS_GCS_TIMEOUT", 1}}, 1.5), 4);
}

TEST_F(RoverTest, StopsAndSaysSoWhenNoGoalIsAcknowledged) {
  fake.answer.reset();
  get_under_way();
  EXPECT_THAT(run(4).unavailable, HasSubstr("does not acknowledge"));
  EXPECT_FALSE(fake.goal);
  EXPECT_EQ(run(6).unavailable, "");
}

TEST_F(RoverTest, ReportsARefusedGoal) {
  fake.answer = CommandAck::kFailed;
  rover.go_to(kFarGoal);
  EXPECT_THAT(run(1).unavailable, HasSubstr("MAV_CMD_DO_REPOSITION with MAV_RESULT_FAILED"));
}

TEST_F(RoverTest, SendsAGoalAgainIfTheAutopilotDroppedItUnseen) {
  get_under_way();
  fake.goal.reset();
  run(5);
  EXPECT_TRUE(fake.goal);
}

TEST_F(RoverTest, ForgetsItsGoalWhenAPilotTakesOver) {
  get_under_way();
  fake.mode = 0;
  EXPECT_THAT(run(1).unavailable, HasSubstr("MANUAL"));
  const int before = fake.goals_heard;
  rover.go_to(kFarGoal);
  fake.mode = Heartbeat::kGuided;
  EXPECT_EQ(run(10).unavailable, "");
  EXPECT_EQ(fake.goals_heard, before);
}

TEST_F(RoverTest, StopsABoatThatItCanNoLongerHear) {
  get_under_way();
  fake.mute = true;
  EXPECT_FALSE(run(2).position);
  EXPECT_FALSE(fake.goal);
  EXPECT_THAT(run(2).unavailable, HasSubstr("silent"));
}

TEST_F(RoverTest, DistrustsThePositionOfALostFilter) {
  fake.filter_flags |= EkfStatusReport::kFrozen;
  EXPECT_FALSE(run(0.2).position);
}

TEST_F(RoverTest, CountsDriftInAnOutageAsTravelButNotAJump) {
  fake.gps_error = {30, 0};
  EXPECT_EQ(run(1).travelled_m, 0);
  lose_gps();
  run(1);
  fake.position = {0, 40};
  fake.fix_type = GpsRawInt::kFix3d;
  EXPECT_NEAR(run(1).travelled_m, 40, 0.1);
}

TEST_F(RoverTest, WillNotSteerOnceTheFailsafeWouldNotStopTheBoat) {
  const std::vector<std::pair<std::string, float>> slips = {{"FS_GCS_ENABLE", 0},
                                                            {"FS_ACTION", 1},
                                                            {"SYSID_MYGCS", 255},
                                                            {"FS_GCS_TIMEOUT", 60},
                                                            {"MAV_GCS_SYSID_HI", 255}};
  for (const auto& [name, value] : slips) {
    const float sound = std::exchange(fake.parameters[name], value);
    EXPECT_THAT(run(21).unavailable, HasSubstr(name));
    fake.parameters[name] = sound;
    EXPECT_EQ(run(2).unavailable, "");
  }
  fake.say(Heartbeat{.autopilot = Heartbeat::kNoAutopilot}, 191);
  EXPECT_THAT(run(1).unavailable, HasSubstr("another station"));
}

TEST(Rover, WillNotSteerIfAFailsafeThatItDoesNotRelyOnWouldCrossLand) {
  pb::AutopilotSettings settings;
  settings.set_require_failsafe(false);
  RoverRig rig(settings);
  rig.fake.parameters["SYSID_MYGCS"] = 255;
  EXPECT_EQ(rig.run(2).unavailable, "");
  for (const float returns : {1, 3}) {
    rig.fake.parameters["FS_ACTION"] = returns;
    EXPECT_THAT(rig.run(21).unavailable, HasSubstr("FS_ACTION"));
  }
}

TEST_F(RoverTest, NoticesATwinBehindTheSameRouterWhateverItsClockSays) {
  for (const double lead_s : {-50.0, -0.5, 0.05, 0.5, 50.0}) {
    FakeAutopilot twin(wire);
    twin.position = {100, 0};
    twin.up_s = fake.up_s + lead_s;
    each_step = [&] { twin.advance(0.1); };
    EXPECT_THAT(run(2).unavailable, HasSubstr("two vehicles")) << lead_s;
    each_step = [] {};
    const VehicleState alone = run(8);
    EXPECT_EQ(alone.unavailable, "");
    EXPECT_LT(length_m(*alone.position), 0.1) << lead_s;
  }
}

TEST_F(RoverTest, IgnoresOtherSystemsOnItsLine) {
  each_step = [&] { fake.say(GlobalPositionInt{.time_boot_ms = 5, .lat = 1, .lon = 1}, 2); };
  const VehicleState state = run(5);
  EXPECT_EQ(state.unavailable, "");
  EXPECT_LT(length_m(*state.position), 0.1);
}

TEST(RangeGauge, GivesTheLesserOfBudgetAndCharge) {
  RangeGauge::Setup setup{1000};
  setup.battery.set_range_m(4000);
  RangeGauge gauge(setup);
  gauge.update({.battery = {0.5}});
  gauge.update({.travelled_m = 100, .battery = {0.5}});
  EXPECT_DOUBLE_EQ(gauge.left_m(), 900);
  gauge.update({.travelled_m = 100, .battery = {0.1}});
  EXPECT_NEAR(gauge.left_m(), 400, 1e-6);
}

TEST(RangeGauge, TakesARebootAfloatForNoFreshBatteryEvenOnceHome) {
  RangeGauge gauge({1000});
  for (const double share : {0.4, 1.0, 0.95}) gauge.update({.battery = {share}});
  gauge.update({.battery = {0.95}, .at_home = true, .armed = false});
  EXPECT_NEAR(gauge.left_m(), 350, 1e-6);
}

TEST(RangeGauge, ResumesWhereItWasUnlessTheBatteryIsChangedAtHome) {
  RangeGauge gauge({.budget_m = 1000, .resume_at_m = 300});
  gauge.update({.battery = {1.0}});
  EXPECT_DOUBLE_EQ(gauge.left_m(), 300);
  gauge.update({.battery = {1.0}, .at_home = true, .armed = false});
  EXPECT_DOUBLE_EQ(gauge.left_m(), 1000);
}

TEST(RangeGauge, TakesNoPartUsedPackForAFullOneWhateverTheCountSays) {
  RangeGauge gauge({1000});
  gauge.update({.battery = {1.0, 15.0}});
  EXPECT_NEAR(gauge.left_m(), 500, 1);
  gauge.update({.battery = {1.0, 15.0}, .at_home = true, .armed = false});
  EXPECT_NEAR(gauge.left_m(), 500, 1);
  gauge.update({.battery = {1.0, 16.7}, .at_home = true, .armed = false});
  gauge.update({.battery = {1.0, 14.0}});
  EXPECT_DOUBLE_EQ(gauge.left_m(), 1000);
}

TEST(RangeGauge, BelievesALowVoltageButNotABriefSag) {
  RangeGauge::Setup setup{1000};
  setup.battery.set_empty_v(14);
  setup.battery.set_full_v(16);
  RangeGauge gauge(setup);
  gauge.update({.now_s = 0, .battery = {1.0, 16}});
  gauge.update({.now_s = 1, .battery = {1.0, 14}});
  EXPECT_GT(gauge.left_m(), 950);
  gauge.update({.now_s = 300, .battery = {1.0, 14.5}, .at_home = true, .armed = false});
  EXPECT_NEAR(gauge.left_m(), 250, 1);
}

RC_GTEST_PROP(RangeGauge, NeverRisesAwayFromHome, (const std::vector<std::uint8_t>& percents)) {
  RangeGauge gauge({1000});
  for (const std::uint8_t percent : percents) {
    const double before_m = gauge.left_m();
    gauge.update({.battery = {percent % 101 / 100.0}, .armed = percent % 2 == 0});
    RC_ASSERT(gauge.left_m() <= before_m);
  }
}

RC_GTEST_PROP(Decoder, FindsEachFrameAmongNoiseHoweverTheStreamIsCut,
              (const std::vector<std::pair<std::uint32_t, std::vector<char>>>& parts)) {
  std::string stream;
  std::vector<std::uint32_t> sent;
  for (const auto& [time_ms, noise] : parts) {
    stream += "x" + std::string(noise.begin(), noise.end());
    stream += encode({0, 1, 1, SystemTime{.time_boot_ms = time_ms}});
    sent.push_back(time_ms);
  }
  stream += std::string(300, '\0');  // A false start waits for its length in bytes.
  const auto piece = *rc::gen::inRange<std::size_t>(1, 64);
  Decoder decoder;
  std::vector<std::uint32_t> found;
  for (std::size_t at = 0; at < stream.size(); at += piece) {
    for (const Packet& packet : decoder.feed(stream.substr(at, piece)))
      found.push_back(std::get<SystemTime>(packet.message).time_boot_ms);
  }
  RC_ASSERT(found == sent);
}

TEST(Decoder, DropsAFrameWithAnyBitFlipped) {
  const std::string frame = encode({3, 1, 1, GlobalPositionInt{1, 2, 3, 4, 5, 6, 7, 8, 9}});
  ASSERT_EQ(Decoder().feed(frame).size(), 1U);
  for (std::size_t bit = 0; bit < 8 * frame.size(); ++bit) {
    std::string damaged = frame + std::string(300, '\0');
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ 1 << bit % 8);
    EXPECT_TRUE(Decoder().feed(damaged).empty()) << bit;
  }
}

TEST(Decoder, DoesNotLookInsideOtherMessages) {
  const std::string beat = encode({0, 1, 1, Heartbeat{}});
  const std::string log_data = std::string{'\xFE', static_cast<char>(beat.size()), 0, 1, 1, 120};
  EXPECT_EQ(Decoder().feed(beat + log_data + beat + "ck" + beat).size(), 2U);
}

pb::AutopilotSettings dead_reckoning() {
  pb::AutopilotSettings settings;
  settings.set_dead_reckoning(true);
  return settings;
}

TEST(DeadReckoning, NeedsTheFiltersPositionAndNoGps) {
  RoverRig rig(dead_reckoning());
  rig.lose_gps();
  rig.fake.filter_flags = EkfStatusReport::kHasRelative;
  EXPECT_EQ(rig.run(2).unavailable, "");
  rig.fake.filter_flags |= EkfStatusReport::kFrozen;
  EXPECT_THAT(rig.run(1).unavailable, HasSubstr("EKF has no position"));
}

TEST(DeadReckoning, ABoatOnARoverFollowsAContour) {
  RoverRig rig(dead_reckoning());
  rig.lose_gps();
  rig.fake.position = {80, 0};
  rig.run(2);
  pb::JournalHeader header;
  header.set_boat("boat");
  Boat boat({.scenario = rig.pond.injector()->world.scenario,
             .vehicle = {std::shared_ptr<void>(), &rig.rover},
             .full_range_m = kRangeM,
             .speed_mps = kSpeedMps,
             .sensors = {{"boat/probe", 1}}},
            Journal::open(std::make_shared<MemoryFile>(), header).value());

  flotilla::Message order;
  order.envelope.mutable_order()->set_revision(1);
  order.envelope.mutable_order()->set_serial(1);
  order.envelope.mutable_order()->set_lease_s(1000);
  order.envelope.mutable_order()->mutable_task()->mutable_track_level()->set_level(100);
  Effects effects;
  boat.receive(order, rig.clock.now_s, effects);
  for (int tick = 0; tick < 7000; ++tick) {
    rig.run(0.1, false);
    for (const flotilla::Message& sent : std::exchange(effects.messages, {})) {
      if (!sent.envelope.has_read_request()) continue;
      flotilla::Message reply;
      reply.envelope.set_from("boat/probe");
      reply.envelope.mutable_read_reply()->set_id(sent.envelope.read_request().id());
      reply.envelope.mutable_read_reply()->add_values(length_m(rig.fake.position));
      boat.receive(reply, rig.clock.now_s, effects);
    }
    boat.wake(rig.clock.now_s, effects);
  }
  EXPECT_NEAR(length_m(rig.fake.position), 100, 2);
  EXPECT_GT(distance_m(rig.fake.position, {100, 0}), 150);
}

}  // namespace
}  // namespace flotilla::test
