// The coordinator's parts, each driven by hand.
#include "actors/coordinator/coordinator.hpp"

#include "actors/coordinator/fleet/admission.hpp"
#include "messages/convert/convert.hpp"
#include "messages/convert/zones.hpp"
#include "messages/wire/wire.hpp"
#include "tests/runtime/scenarios.hpp"

namespace flotilla::test {
namespace {

using testing::HasSubstr;

struct StoppedClock final : Clock {
  [[nodiscard]] double monotonic_s() const override { return 0; }
  [[nodiscard]] double utc_s() const override { return 0; }
};

pb::Entry sample_entry(std::uint64_t index) {
  pb::Entry entry;
  entry.set_index(index);
  entry.mutable_sample()->add_values(1);
  return entry;
}

class Parts : public testing::Test {
 protected:
  [[nodiscard]] Message heartbeat(const std::string& boat, double sent_s,
                                  std::uint64_t incarnation = 1) const {
    Message message{envelope(boat, kCoordinator)};
    pb::Heartbeat& beat = *message.envelope.mutable_heartbeat();
    beat.set_mission(scenario->id);
    beat.set_journal("j" + std::to_string(incarnation));
    beat.set_incarnation(incarnation);
    beat.set_sent_s(sent_s);
    pb::Report& report = *beat.mutable_report();
    report.set_phase(pb::Report::WAITING);
    *report.mutable_home() = *report.mutable_position() = to_message(scenario->water().nodes()[0]);
    report.set_range_left_m(1000);
    report.set_sensors(1);
    return message;
  }

  const Member& join(const std::string& boat) {
    return *roster.handle_heartbeat(heartbeat(boat, 0), 0).value();
  }

  void commit() {
    record.begin_commit(roster.take_changes(), 0, effects);
    const auto stored = record.end_commit({}, 0);
    for (const pb::Member& member : stored->members()) roster.mark_stored(member);
  }

  /// The job that the dispatcher sends, if any.
  std::optional<PlanJob> next_job() {
    Effects sent;
    dispatcher.start_plan(0, sent);
    if (sent.messages.empty()) return {};
    return sent.messages[0].payload_as<StartPlan>()->job;
  }

  [[nodiscard]] FollowRoute route() const { return {{{scenario->water().nodes()[1]}}}; }

  std::shared_ptr<const Scenario> scenario =
      std::make_shared<Scenario>(small_mission({"max_samples=5"}));
  StoppedClock clock;
  std::vector<pb::Event> events;
  Effects effects;
  MissionRecord record{{}, clock, {}, [this](const pb::Event& event) { events.push_back(event); }};
  Roster roster{*scenario, record, {}, 0};
  Retasker retasker{*scenario, record, roster};
  Dispatcher dispatcher{*scenario, record, roster, retasker};
  const double lost_after_s = roster.timing().lease_s + roster.timing().margin_s();
};

using RecordTest = Parts;
using RosterTest = Parts;
using DispatcherTest = Parts;
using CoordinatorTest = Parts;

TEST_F(RecordTest, TakesAJournalInOrderAndCountsItStoredOnlyAfterTheCommit) {
  EXPECT_EQ(record.append_if_next("a", "j", sample_entry(2)), nullptr);
  EXPECT_NE(record.append_if_next("a", "j", sample_entry(1)), nullptr);
  EXPECT_EQ(record.append_if_next("a", "j", sample_entry(1)), nullptr);
  const std::uint64_t first = record.next_commit();
  record.begin_commit({}, 0, effects);
  EXPECT_NE(record.append_if_next("a", "j", sample_entry(2)), nullptr);
  const std::uint64_t second = record.next_commit();
  EXPECT_EQ(record.progress("a", "j").stored, 0);

  record.end_commit({}, 0);
  EXPECT_EQ(record.progress("a", "j").stored, 1);
  EXPECT_EQ(record.progress("a", "j").received, 2);
  EXPECT_TRUE(record.is_stored(first));
  EXPECT_FALSE(record.is_stored(second));
}

TEST_F(RecordTest, RepeatsAFailedCommitUnchangedAfterAPause) {
  record.append_if_next("a", "j", sample_entry(1));
  record.begin_commit({}, 0, effects);
  EXPECT_EQ(record.end_commit(failed("full"), 5), nullptr);
  record.retry_commit(5.5, effects);
  ASSERT_EQ(effects.messages.size(), 1);
  record.retry_commit(5 + MissionRecord::kCommitRetryS, effects);
  ASSERT_EQ(effects.messages.size(), 2);
  EXPECT_EQ(effects.messages[0].payload_as<StartCommit>()->changes,
            effects.messages[1].payload_as<StartCommit>()->changes);
  EXPECT_EQ(record.storage_failure(), "full");
}

TEST_F(RecordTest, AFinishingMissionNeverRunsAgain) {
  record.set_stage(pb::FINISHING, 0, "");
  EXPECT_THROW(record.set_stage(pb::RUNNING, 0, ""), std::logic_error);
}

TEST_F(RosterTest, HandsWaterOnOnlyOnceTheLeaseAndMarginAreOver) {
  const Member& boat = join("a");
  roster.assign(boat, to_message(route()));
  EXPECT_THROW(roster.grant_lease_s(boat), std::logic_error) << "its task is not on disk";
  commit();
  EXPECT_DOUBLE_EQ(roster.grant_lease_s(boat), roster.timing().lease_s);
  EXPECT_EQ(roster.expire_leases(lost_after_s - 0.1), lost_after_s);
  EXPECT_TRUE(boat.holds_water(lost_after_s - 0.1));
  roster.expire_leases(lost_after_s);
  EXPECT_FALSE(boat.holds_water(lost_after_s));
  EXPECT_FALSE(boat.has_work());
  EXPECT_EQ(events.back().boat_state(), pb::BoatState::LOST);
  EXPECT_EQ(roster.take_changes().at(0).presence(), pb::Member::LOST);
}

TEST_F(RosterTest, ANewIncarnationWaitsOutTheOldOneAndATwinIsRefused) {
  join("a");
  EXPECT_EQ(roster.handle_heartbeat(heartbeat("a", 1, 2), 1).value(), nullptr);
  ASSERT_TRUE(roster.handle_heartbeat(heartbeat("a", 25), 25));
  EXPECT_THAT(roster.handle_heartbeat(heartbeat("a", 26, 2), 26).error().message,
              HasSubstr("already named"));
  roster.expire_leases(25 + lost_after_s);
  EXPECT_NE(roster.handle_heartbeat(heartbeat("a", 60, 2), 60).value(), nullptr);
}

TEST_F(RosterTest, AnOvertakenHeartbeatChangesNothing) {
  const Member* boat = roster.handle_heartbeat(heartbeat("a", 10), 10).value();
  EXPECT_EQ(roster.handle_heartbeat(heartbeat("a", 8), 11).value(), nullptr);
  EXPECT_EQ(boat->heard_s, 10);
}

TEST_F(RosterTest, ATeamLosesItsTaskTogetherWhateverItsBehaviour) {
  const pb::Task shared = to_message(CustomTask{"sweep", {}, {"a", "b"}, 7});
  for (const char* name : {"a", "b"}) roster.assign(join(name), shared);
  roster.assign(join("c"), to_message(route()));
  roster.set_directive(*roster.find("a"), pb::Member::RECALLED, 0, "");
  EXPECT_TRUE(roster.find("a")->record.task().retire().to_home());
  EXPECT_FALSE(roster.find("b")->has_work());
  EXPECT_TRUE(roster.find("c")->has_work());
}

TEST_F(RosterTest, AFinishingMissionAdmitsOnlyANewcomerWithSamples) {
  record.set_stage(pb::FINISHING, 0, "");
  Message late = heartbeat("late", 0);
  EXPECT_THAT(authorize(late, *scenario, roster, record).error().message, HasSubstr("finishing"));
  late.envelope.mutable_heartbeat()->set_last_sample_index(3);
  EXPECT_TRUE(authorize(late, *scenario, roster, record));
}

TEST_F(DispatcherTest, BoatsThatAskDuringAPlanShareTheNextOne) {
  dispatcher.enqueue_if_asking(join("a"), 0);
  EXPECT_EQ(next_job().value().stops_left, 5);
  for (const char* name : {"b", "c"}) dispatcher.enqueue_if_asking(join(name), 0);
  EXPECT_FALSE(next_job());
  dispatcher.apply_plan({{{{0, route()}}, "one"}}, 0);
  const PlanJob job = next_job().value();
  EXPECT_EQ(std::ranges::count_if(job.boats, &BoatView::asking), 2);
  EXPECT_EQ(job.stops_left, 4);
  EXPECT_EQ(job.memory, "one");
}

TEST_F(DispatcherTest, WaitsForABoatsLatestSample) {
  Message beat = heartbeat("a", 0);
  beat.envelope.mutable_heartbeat()->set_last_sample_index(1);
  const Member& boat = *roster.handle_heartbeat(beat, 0).value();
  dispatcher.enqueue_if_asking(boat, 0);
  EXPECT_FALSE(next_job());
  dispatcher.add_sample(*record.append_if_next("a", "j1", sample_entry(1)));
  dispatcher.enqueue_if_asking(boat, 0);
  EXPECT_EQ(next_job().value().new_samples.size(), 1);
}

TEST_F(DispatcherTest, MemoryIsNeverSavedForATaskThatWasNotGiven) {
  for (const char* name : {"a", "b"}) dispatcher.enqueue_if_asking(join(name), 0);
  ASSERT_TRUE(next_job());
  roster.set_directive(*roster.find("a"), pb::Member::RECALLED, 0, "");
  dispatcher.enqueue_if_asking(join("c"), 0);
  dispatcher.apply_plan({{{{0, route()}, {1, route()}}, "a and b have their lanes"}}, 0);
  EXPECT_EQ(record.planner_memory(), "");
  EXPECT_FALSE(roster.find("b")->has_work());

  // The repeat is for b alone, so that steady churn cannot void plan after plan.
  const PlanJob repeat = next_job().value();
  ASSERT_EQ(repeat.boats.size(), 2);
  EXPECT_TRUE(repeat.boats[0].asking);
  EXPECT_FALSE(repeat.boats[1].asking);
  dispatcher.apply_plan({{{{0, route()}}, "b has its lane"}}, 0);
  EXPECT_EQ(record.planner_memory(), "b has its lane");
  EXPECT_TRUE(next_job().value().boats[1].asking);
}

TEST_F(DispatcherTest, APlanThatRemembersNothingStillServesTheOtherBoats) {
  for (const char* name : {"a", "b"}) dispatcher.enqueue_if_asking(join(name), 0);
  ASSERT_TRUE(next_job());
  roster.set_directive(*roster.find("a"), pb::Member::DROPPED, 0, "");
  dispatcher.apply_plan({{{{0, route()}, {1, route()}}}}, 0);
  EXPECT_FALSE(roster.find("a")->has_work());
  EXPECT_TRUE(roster.find("b")->has_work());
}

TEST_F(CoordinatorTest, GivesNoLeaseOnceAStandbyMayHaveTakenOver) {
  struct SharedStore final : Store {
    Result<pb::Record> resume() override { return pb::Record{}; }
    Result<> commit(const pb::Record& /*changes*/) override { return {}; }
    Result<pb::Record> read() override { return pb::Record{}; }
    [[nodiscard]] std::optional<double> tenure_s() const override { return 4; }
  };
  const auto coordinator =
      Coordinator::resume({.scenario = scenario,
                           .store = std::make_shared<SharedStore>(),
                           .clock = &clock,
                           .on_event = [&](const pb::Event& event) { events.push_back(event); }})
          .value();
  const auto answers_at = [&](double now_s) {
    Effects sent;
    Message beat = heartbeat("a", now_s);
    coordinator->receive(beat, now_s, sent);
    return std::ranges::any_of(sent.messages,
                               [](const Message& each) { return each.envelope.has_order(); });
  };
  coordinator->wake(10, effects);
  EXPECT_FALSE(answers_at(10)) << "its first commit is not back";
  Message committed{{}, {}, std::make_shared<CommitDone>()};
  coordinator->receive(committed, 12, effects);
  EXPECT_TRUE(answers_at(13.9));
  EXPECT_FALSE(answers_at(14)) << "the tenure runs from when the commit began";
  coordinator->wake(1000, effects);
  EXPECT_EQ(std::ranges::count(events, pb::Event::LOST, &pb::Event::kind), 0)
      << "it was not listening";
}

TEST_F(CoordinatorTest, AZoneIsRecoveredFromABoatThoughItWouldNowBeRefused) {
  pb::Change over_home;
  over_home.set_kind(pb::Change::KEEP_OUT);
  over_home.set_name("swimmers");
  over_home.set_radius_m(40);
  *over_home.mutable_place() = place_of(scenario->water().nodes()[0], scenario->water());
  const Member& boat = join("a");
  ASSERT_FALSE(retasker.apply(over_home, 0, ""));
  pb::Zones offered;
  offered.set_version(5);
  *offered.add_zones() = zone_of(over_home, scenario->water()).value();
  retasker.adopt(boat, offered, 0);
  EXPECT_EQ(record.state().zones().zones_size(), 1);
}

TEST_F(RosterTest, ARealBoatThatIsSwitchedOffAtHomeIsNotOut) {
  for (const pb::Report::Phase phase : {pb::Report::HOME, pb::Report::RETURNING}) {
    Message last = heartbeat(pb::Report::Phase_Name(phase), 0);
    last.envelope.mutable_heartbeat()->mutable_report()->set_real(true);
    last.envelope.mutable_heartbeat()->mutable_report()->set_phase(phase);
    ASSERT_TRUE(roster.handle_heartbeat(last, 0));
    roster.expire_leases(lost_after_s + 1);
    EXPECT_EQ(roster.has_real_boat_out(), phase != pb::Report::HOME);
  }
}

TEST_F(CoordinatorTest, ABoatCanLiftNoZoneAndWrapNoCounter) {
  pb::Change zone;
  zone.set_kind(pb::Change::KEEP_OUT);
  zone.set_name("nets");
  zone.set_radius_m(20);
  *zone.mutable_place() = place_of(scenario->water().nodes()[900], scenario->water());
  ASSERT_TRUE(retasker.apply(zone, 0, ""));
  pb::Zones none;
  none.set_version(500);
  retasker.adopt(join("a"), none, 0);
  EXPECT_EQ(record.state().zones().zones_size(), 1);
  EXPECT_GT(record.state().zones().version(), 500);

  Message forged = heartbeat("a", 1);
  pb::Heartbeat& beat = *forged.envelope.mutable_heartbeat();
  beat.set_epoch(1e15);
  beat.set_mission_time_s(1e9);
  beat.mutable_report()->set_revision(UINT64_MAX);
  OrderSender orders(*scenario, record, roster, 0);
  orders.note_heartbeat(*roster.handle_heartbeat(forged, 1).value(), beat, 1);
  EXPECT_EQ(orders.epoch(), 0);
  EXPECT_EQ(record.clock().at(1), 1);
  EXPECT_EQ(roster.find("a")->record.revision(), 1);
}

TEST_F(CoordinatorTest, NoEventIsDroppedWhileTheDiskIsBehind) {
  const auto store = std::make_shared<MemoryStore>();
  int announced = 0;
  const auto coordinator = Coordinator::resume({.scenario = scenario,
                                                .store = store,
                                                .clock = &clock,
                                                .on_event = [&](const pb::Event&) { ++announced; }})
                               .value();
  std::vector<Message> commits;
  const auto deliver = [&](Message message) {
    Effects sent;
    coordinator->receive(message, 0, sent);
    std::ranges::copy_if(sent.messages, std::back_inserter(commits),
                         &Message::payload_as<StartCommit>);
  };
  Message beat = heartbeat("a", 0);
  for (int i = 0; i < MissionRecord::kMaxPendingEvents + 500; ++i) {
    beat.envelope.mutable_heartbeat()->mutable_report()->set_trouble(i % 2 == 0 ? "even" : "odd");
    deliver(beat);
  }
  EXPECT_LT(announced, MissionRecord::kMaxPendingEvents + 10)
      << "the queue is bounded all the same";
  while (!commits.empty()) {
    Effects answer;
    StoreWorker(store).receive(commits.back(), 0, answer);
    commits.pop_back();
    deliver(answer.messages.at(0));
  }
  EXPECT_EQ(store->read()->events_size(), announced);
}

}  // namespace
}  // namespace flotilla::test
