#include <map>

#include "actors/runtime/supervisor.hpp"
#include "app/analysis/final_models.hpp"
#include "messages/convert/convert.hpp"
#include "messages/record/names.hpp"
#include "messages/wire/wire.hpp"
#include "sim/chaos/trial.hpp"
#include "tests/runtime/scenarios.hpp"

namespace flotilla::test {
namespace {

using testing::HasSubstr;

pb::Record fly(const std::vector<std::string>& settings,
               const VirtualMission::Options& options = {}) {
  Trial trial = run_trial(small_mission(settings), options);
  EXPECT_FALSE(trial.violation) << trial.violation->what;
  return std::move(trial.record);
}

pb::Event first_event(const pb::Record& record, const std::string& kind, const std::string& boat) {
  for (const pb::Event& event : record.events()) {
    if (name_of(event.kind()) == kind && event.boat() == boat) return event;
  }
  ADD_FAILURE() << "no '" << kind << "' event for " << boat;
  return {};
}

std::vector<pb::StoredEntry> samples_of(const pb::Record& record, const std::string& boat,
                                        double from_s = 0) {
  std::vector<pb::StoredEntry> samples;
  for (const pb::StoredEntry& stored : record.entries()) {
    if ((boat.empty() || stored.boat() == boat) && stored.entry().has_sample() &&
        stored.entry().time_s() >= from_s) {
      samples.push_back(stored);
    }
  }
  return samples;
}

TEST(Fleet, ASilentBoatIsLostAfterItsLeaseAndMarginAndNoSooner) {
  const pb::Record record = fly({"faults=[{kind='crash', target='boat-2', at_s=100}]"});
  const Timing timing({}, 1);
  const double silent_s = first_event(record, "lost", "boat-2").time_s() - 100;
  EXPECT_GE(silent_s, timing.lease_s);
  EXPECT_LE(silent_s, timing.lease_s + timing.margin_s() + 0.2);
}

TEST(Fleet, ANewcomerIsAtWorkWithinTwoHeartbeats) {
  double working_s = kNever;
  const auto watch = [&](std::vector<Message>& messages) {
    for (const Message& message : messages) {
      const pb::Heartbeat& beat = message.envelope.heartbeat();
      if (beat.report().phase() == pb::Report::WORKING)
        working_s = std::min(working_s, beat.sent_s());
    }
  };
  fly({"faults=[{kind='join', target='late', at_s=300}]"},
      {.wrap = meddle_with("late", {.outgoing = watch})});
  EXPECT_GE(working_s, 300);
  EXPECT_LE(working_s, 300 + 2 * pb::LinkSettings().heartbeat_s());
}

TEST(Fleet, ABoatRejoinsWithItsOldJournalOrANewOne) {
  const pb::Record record =
      fly({"faults=[{kind='crash', target='boat-1', at_s=200, for_s=5},"
           "{kind='disk-wipe', target='boat-2', at_s=200, for_s=5}]"});
  EXPECT_THAT(first_event(record, "rejoined", "boat-1").reason(), HasSubstr("its journal"));
  EXPECT_THAT(first_event(record, "rejoined", "boat-2").reason(), HasSubstr("a new journal"));
  const auto kept = samples_of(record, "boat-1");
  const auto wiped = samples_of(record, "boat-2");
  EXPECT_EQ(kept.back().entry().sample().seq(), kept.size());
  EXPECT_NE(wiped.front().journal(), wiped.back().journal());
}

TEST(Fleet, ABoatWithAFailedSensorTurnsForHomeAndRejoinsWhenItMends) {
  const pb::Record record =
      fly({"fleet.range_m=3000",
           "faults=[{kind='sensor-silent', target='boat-1', at_s=20, for_s=500}]"});
  EXPECT_THAT(first_event(record, "trouble", "boat-1").reason(), HasSubstr("sensor"));
  EXPECT_GT(first_event(record, "recovered", "boat-1").time_s(), 520);
  EXPECT_FALSE(samples_of(record, "boat-1", 520).empty());
}

TEST(Fleet, AFreshBatteryGivesASecondTrip) {
  const pb::Record record = fly({"faults=[{kind='battery-swap', target='boat-1', at_s=1500}]"});
  EXPECT_THAT(first_event(record, "rejoined", "boat-1").reason(), HasSubstr("battery"));
  EXPECT_FALSE(samples_of(record, "boat-1", 1500).empty());
}

TEST(Fleet, ADroppedBoatStillDeliversItsSamples) {
  const pb::Record record = fly({"fleet.sample_every_m=5",
                                 "faults=[{kind='partition', target='boat-1', at_s=40, for_s=160},"
                                 "{kind='drop', target='boat-1', at_s=150}]"});
  EXPECT_FALSE(samples_of(record, "boat-1", 42).empty());
  EXPECT_TRUE(samples_of(record, "boat-1", 150).empty());
}

TEST(Fleet, BoatsDifferInSensorsAndSpeed) {
  const pb::Record record = fly(
      {"truth.count=2", "fleet.boats=2",
       "boats=[{name='slow', speed_mps=0.5, sensors=['field_2']}, {name='fast', speed_mps=3}]"});
  for (const auto& stored : samples_of(record, "slow")) {
    EXPECT_TRUE(std::isnan(stored.entry().sample().values(0)));
    EXPECT_TRUE(std::isfinite(stored.entry().sample().values(1)));
  }
  EXPECT_GT(first_event(record, "home", "slow").time_s(),
            3 * first_event(record, "home", "fast").time_s());
}

TEST(Fleet, TheSampleLimitHoldsAcrossACoordinatorRestart) {
  const pb::Record record =
      fly({"max_samples=8", "faults=[{kind='crash', target='coordinator', at_s=60, for_s=15}]"});
  EXPECT_EQ(record.epoch(), 2);
  EXPECT_EQ(samples_of(record, "").size(), 8);
}

TEST(Fleet, ABoatCutOffForGoodGoesHomeAlone) {
  const Scenario scenario =
      small_mission({"faults=[{kind='partition', target='boat-1', at_s=250}]"});
  VirtualMission mission(scenario);
  ASSERT_TRUE(mission.run({.run_on = [&] { return mission.world().time_s() < 2000; }}));
  const SimulatedHull& hull = *mission.boats()[0].hull;
  EXPECT_GT(hull.travelled_m(), 500);
  EXPECT_LT(distance_m(hull.true_position(), hull.home()), 5);
}

TEST(Fleet, ABoatWillNotFollowAnOrderOntoLand) {
  const auto ashore = [](Message& message) {
    if (!message.envelope.order().task().has_route() || message.envelope.order().revision() > 4)
      return;
    auto& waypoints =
        *message.envelope.mutable_order()->mutable_task()->mutable_route()->mutable_waypoints();
    *waypoints[0].mutable_position() = to_message(Point{9000, 9000});
  };
  const pb::Record record = fly({}, {.wrap = meddle_with("boat-1", {.incoming = ashore})});
  EXPECT_GT(samples_of(record, "boat-1").size(), 2);
}

TEST(Fleet, AbsurdReadingsAreKeptAndFlaggedButNotModelled) {
  const Scenario scenario =
      small_mission({"parameters=[{name='oxygen', mean=8, lowest=0, highest=20}]",
                     "faults=[{kind='sensor-spike', at_s=0, size=1e9}]"});
  const pb::Record record = run_trial(scenario).record;
  const ScreenedSamples screened = screen_samples(record, scenario);
  int absurd = 0;
  for (std::size_t i = 0; i < screened.entries.size(); ++i) {
    if (screened.entries[i]->entry().sample().values(0) < 1e6) continue;
    ++absurd;
    EXPECT_EQ(screened.flags[i], "oxygen:out-of-range");
    EXPECT_TRUE(std::isnan(screened.samples[i].values[0]));
  }
  EXPECT_GT(absurd, 0);
}

TEST(Host, RestartsAnActorThatThrows) {
  struct Fragile final : Machine {
    void wake(double now_s, Effects& effects) override {
      if (std::exchange(woken, true)) throw std::runtime_error("planted");
      effects.wake_at(now_s + 1);
    }
    void receive(Message& /*message*/, double /*now_s*/, Effects& /*effects*/) override {}
    bool woken = false;
  };
  std::atomic<int> starts = 0;
  Host host(Host::Time::kVirtual);
  host.spawn({"fragile",
              [&]() -> Result<std::unique_ptr<Machine>> {
                if (++starts == 2) return failed("planted");
                return std::make_unique<Fragile>();
              }},
             [](const Message&) {});
  EXPECT_TRUE(host.run_until([&] { return starts == 4; }));
  EXPECT_NEAR(host.clock().monotonic_s(), 2 + 0.1 + Supervisor::kStartRetryS + 0.2, 0.01);
}

}  // namespace
}  // namespace flotilla::test
