#include "messages/convert/convert.hpp"
#include "messages/wire/wire.hpp"
#include "sim/chaos/fault_draw.hpp"
#include "sim/chaos/trial.hpp"
#include "tests/runtime/scenarios.hpp"

namespace flotilla::test {
namespace {

using testing::HasSubstr;

Scenario with_drawn_faults(Scenario scenario, int seed) {
  scenario.mission.set_seed(seed);
  for (const pb::Fault& fault : draw_faults(scenario)) *scenario.mission.add_faults() = fault;
  return scenario;
}

TEST(Chaos, DrawnFaultsBreakNoGuarantee) {
  for (int seed = 1001; seed <= 1012; ++seed) {
    const char* planner = seed % 2 == 0 ? "planner=horizon" : "planner=lawnmower";
    const auto violation = run_trial(with_drawn_faults(small_mission({planner}), seed)).violation;
    EXPECT_FALSE(violation) << "seed " << seed << ": " << violation->what;
  }
}

TEST(Chaos, BoatsThatAreHeardAgainJustAfterTheEndGoHome) {
  // The jump of the clock lets the mission end while the partition lasts.
  const Trial trial = run_trial(small_mission(
      {"faults=[{kind='clock-jump', target='coordinator', at_s=65, for_s=100, size=633},"
       "{kind='crash', target='coordinator', at_s=60, for_s=10},"
       "{kind='partition-in', target='coordinator', at_s=200, for_s=66}]"}));
  EXPECT_FALSE(trial.violation) << trial.violation->what;
}

TEST(Chaos, ASeedReplaysExactly) {
  const Scenario scenario = with_drawn_faults(small_mission(), 7);
  const pb::Record record = run_trial(scenario).record;
  EXPECT_GT(record.entries_size(), 10);
  EXPECT_EQ(run_trial(scenario).record.SerializeAsString(), record.SerializeAsString());
}

/// The scenario is sound as it is, and breaks that guarantee once the double is in.
void expect_caught(const Scenario& scenario, const VirtualMission::Options& planted, int guarantee,
                   const std::string& what) {
  EXPECT_FALSE(run_trial(scenario).violation);
  const auto violation = run_trial(scenario, planted).violation;
  ASSERT_TRUE(violation);
  EXPECT_EQ(violation->guarantee, guarantee) << violation->what;
  EXPECT_THAT(violation->what, HasSubstr(what));
}

struct StoreDouble : Store {
  explicit StoreDouble(std::shared_ptr<Store> store) : real(std::move(store)) {}
  Result<pb::Record> resume() override { return real->resume(); }
  Result<> commit(const pb::Record& changes) override { return real->commit(changes); }
  Result<pb::Record> read() override { return real->read(); }
  std::shared_ptr<Store> real;
};

template <class Double>
VirtualMission::Options with_store() {
  return {.wrap_store = [](std::shared_ptr<Store> store) {
    return std::make_shared<Double>(std::move(store));
  }};
}

VirtualMission::Options boat_that_ignores_its_lease() {
  const auto stretch = [](Message& message) {
    if (message.envelope.has_order()) message.envelope.mutable_order()->set_lease_s(1e5);
  };
  return {.wrap = meddle_with("boat-1", {.incoming = stretch})};
}

TEST(PlantedFault, StoreThatAcknowledgesBeforeItCommits) {
  struct Lagging final : StoreDouble {
    using StoreDouble::StoreDouble;
    Result<> commit(const pb::Record& changes) override {
      const pb::Record earlier = std::exchange(held, changes);
      return earlier.has_epoch() ? real->commit(earlier) : Result<>{};
    }
    pb::Record held;
  };
  expect_caught(small_mission(), with_store<Lagging>(), 1, "before it was stored");
}

TEST(PlantedFault, BoatThatSendsWhatItHasNotJournalled) {
  const auto invent = [](std::vector<Message>& messages) {
    for (Message& message : messages) {
      if (message.envelope.has_heartbeat())
        message.envelope.mutable_heartbeat()->add_entries()->set_index(500);
    }
  };
  expect_caught(small_mission(), {.wrap = meddle_with("boat-1", {.outgoing = invent})}, 1,
                "before it was on its disk");
}

TEST(PlantedFault, BoatThatIgnoresItsLease) {
  expect_caught(small_mission({"faults=[{kind='partition', target='boat-1', at_s=50, for_s=100}]"}),
                boat_that_ignores_its_lease(), 2, "no lease");
}

TEST(PlantedFault, CoordinatorThatHandsWaterOnEarly) {
  const auto omit = [](std::vector<Message>& messages) {
    for (Message& message : messages) {
      auto* payload = message.payload_as<StartPlan>();
      if (payload != nullptr && !payload->job.boats.back().asking) payload->job.boats.pop_back();
    }
  };
  expect_caught(small_mission(), {.wrap = meddle_with(kCoordinator, {.outgoing = omit})}, 3,
                "handed on");
}

TEST(PlantedFault, BoatThatBelievesItIsHomeAnywhere) {
  const auto stay = [](Message& message) {
    if (!message.envelope.order().task().has_retire()) return;
    message.envelope.mutable_order()->mutable_task()->mutable_hold()->set_duration_s(1e9);
  };
  const auto claim = [](std::vector<Message>& messages) {
    for (Message& message : messages) {
      if (!message.envelope.has_heartbeat() || message.envelope.heartbeat().sent_s() < 310)
        continue;
      pb::Report& report = *message.envelope.mutable_heartbeat()->mutable_report();
      report.set_phase(pb::Report::HOME);
      report.set_task_done(true);
    }
  };
  expect_caught(small_mission({"faults=[{kind='drop', target='boat-1', at_s=300}]"}),
                {.wrap = meddle_with("boat-1", {stay, claim})}, 4, "did not get home");
}

/// As an autopilot turns when it is simply given a goal astern.
Manoeuvre always_ahead(const Workspace& water, const Handling& handling, const Motion& motion,
                       Point mark, Manoeuvre current) {
  const Manoeuvre chosen = choose_manoeuvre(water, handling, motion, mark, current);
  return chosen == Manoeuvre::kSail ? chosen : Manoeuvre::kTurnAhead;
}

TEST(PlantedFault, HelmThatTurnsAheadByTheShoreIsFoundByDrawnFaults) {
  const Scenario base = small_mission({"planner=horizon"});
  const auto is_jump = [](const pb::Fault& fault) { return fault.kind() == pb::Fault::GPS_JUMP; };
  for (int seed = 800; seed < 5000; ++seed) {
    const Scenario scenario = with_drawn_faults(base, seed);
    if (std::ranges::any_of(scenario.mission.faults(), is_jump) &&
        run_trial(scenario, {.helm = always_ahead}).violation)
      return expect_caught(scenario, {.helm = always_ahead}, 4, "turned into the shore");
  }
  FAIL() << "no seed found it";
}

TEST(PlantedFault, StoreThatForgetsOnARestart) {
  struct Forgetful final : StoreDouble {
    using StoreDouble::StoreDouble;
    Result<pb::Record> resume() override {
      Result<pb::Record> record = real->resume();
      record->clear_entries();
      return record;
    }
  };
  expect_caught(
      small_mission({"faults=[{kind='crash', target='coordinator', at_s=200, for_s=10}]"}),
      with_store<Forgetful>(), 5, "forgot");
}

TEST(PlantedFault, CoordinatorThatFloodsItsWorker) {
  const auto repeat = [](std::vector<Message>& messages) {
    if (!messages.empty() && messages.back().envelope.to() == kStoreWorker)
      messages.push_back(messages.back());
  };
  expect_caught(small_mission(), {.wrap = meddle_with(kCoordinator, {.outgoing = repeat})}, 6,
                "piling up");
}

TEST(PlantedFault, CoordinatorThatTrustsAnyKey) {
  const auto trust = [](Message& message) { message.peer.sender.role = Sender::Role::kTrusted; };
  expect_caught(small_mission({"faults=[{kind='intruder', target='boat-1', at_s=50, for_s=30}]"}),
                {.wrap = meddle_with(kCoordinator, {.incoming = trust})}, 7, "heeded");
}

constexpr const char* kFailover =
    "faults=[{kind='failover', target='coordinator', at_s=300, for_s=200}]";

TEST(Chaos, AStandbyTakesOverFromALeaderThatHasLostOnlyItsStore) {
  const Trial trial = run_trial(small_mission({kFailover}));
  EXPECT_FALSE(trial.violation) << trial.violation->what;
  std::vector<double> started_s;
  for (const pb::Event& event : trial.record.events()) {
    if (event.kind() == pb::Event::STARTED) started_s.push_back(event.time_s());
    EXPECT_NE(event.kind(), pb::Event::LOST);
  }
  EXPECT_THAT(started_s, testing::ElementsAre(0, testing::DoubleNear(305, 1)));
}

TEST(PlantedFault, LeaderThatOutstaysItsTenure) {
  struct Overstaying final : Store {
    Result<pb::Record> resume() override { return inner->resume(); }
    Result<> commit(const pb::Record& changes) override { return inner->commit(changes); }
    Result<pb::Record> read() override { return inner->read(); }
    [[nodiscard]] std::optional<double> tenure_s() const override { return 4 * kTakeOverS; }
    std::shared_ptr<Store> inner;
  };
  const Trial trial =
      run_trial(small_mission({kFailover}), {.wrap_store = [](std::shared_ptr<Store> store) {
                  auto overstaying = std::make_shared<Overstaying>();
                  overstaying->inner = std::move(store);
                  return overstaying;
                }});
  ASSERT_TRUE(trial.violation);
  EXPECT_EQ(trial.violation->guarantee, 2);
}

TEST(Chaos, ShrinkingKeepsOnlyTheFaultThatMatters) {
  const Scenario scenario =
      small_mission({"faults=[{kind='duplicate', at_s=0, for_s=500}, {kind='partition', "
                     "target='boat-1', at_s=50, for_s=100},"
                     "{kind='crash', target='boat-2', at_s=20, for_s=10}]"});
  const Scenario shrunk = shrink(scenario, {.guarantee = 2}, boat_that_ignores_its_lease());
  ASSERT_EQ(shrunk.mission.faults_size(), 1);
  EXPECT_EQ(shrunk.mission.faults(0).kind(), pb::Fault::PARTITION);
}

}  // namespace
}  // namespace flotilla::test
