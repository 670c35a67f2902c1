// Properties of the journal, the database, the wire protocol and the settings file.
#include <rapidcheck.h>

#include "actors/boat/reporting/journal.hpp"
#include "actors/coordinator/coordinator.hpp"
#include "drivers/storage/mission_database.hpp"
#include "messages/wire/wire.hpp"
#include "sim/chaos/fault_draw.hpp"
#include "tests/runtime/scenarios.hpp"
#include "tests/support/files.hpp"

namespace flotilla::test {
namespace {

using testing::HasSubstr;

pb::JournalHeader header(const std::string& mission = "m") {
  pb::JournalHeader made;
  made.set_mission(mission);
  made.set_boat("b");
  made.set_journal("j");
  return made;
}

void add_sample(Journal& journal, double value) {
  pb::Entry entry;
  entry.mutable_sample()->add_values(value);
  journal.add(entry);
  ASSERT_TRUE(journal.flush());
}

std::shared_ptr<MemoryFile> journal_of(int samples) {
  auto file = std::make_shared<MemoryFile>();
  Journal journal = Journal::open(file, header()).value();
  for (int i = 1; i <= samples; ++i) add_sample(journal, i);
  return file;
}

TEST(Journal, CutAnywhereItKeepsEveryWholeEntryAndCarriesOn) {
  EXPECT_TRUE(rc::check([](std::uint8_t count, std::uint16_t cut) {
    const int whole = count % 20;
    const std::size_t kept_bytes = journal_of(whole)->read()->size();
    const auto file = journal_of(whole + 1);
    RC_ASSERT(
        file->write_at(kept_bytes + cut % (file->read()->size() - kept_bytes), "").has_value());

    Journal reopened = Journal::open(file, header()).value();
    add_sample(reopened, whole + 1);
    RC_ASSERT(*file->read() == *journal_of(whole + 1)->read());
  }));
}

TEST(Journal, DamageIsNeverPassedOverInSilence) {
  EXPECT_TRUE(rc::check([](std::uint16_t place, std::uint8_t bit) {
    std::string bytes = *journal_of(5)->read();
    bytes[place % journal_of(4)->read()->size()] ^= static_cast<char>(1 << bit % 8);
    RC_ASSERT(!parse_journal(bytes).has_value());
  }));
}

TEST(Journal, AGarbledTrackPointDoesNotSpoilIt) {
  const auto file = journal_of(1);
  Journal journal = Journal::open(file, header()).value();
  pb::Entry garbled;
  garbled.mutable_track()->set_range_left_m(NAN);
  journal.add(garbled);
  add_sample(journal, 2);
  EXPECT_EQ(*file->read(), *journal_of(2)->read());
}

TEST(Journal, AnotherMissionsIsRefused) {
  EXPECT_THAT(Journal::open(journal_of(1), header("other")).error().message,
              HasSubstr("in mission m"));
}

TEST(Database, NoFlippedBitChangesWhatIsRead) {
  const TempDir dir;
  const Scenario scenario = small_mission({"planner=lawnmower", "fleet.range_m=600"});
  ASSERT_TRUE(MissionDatabase::create(dir.path(), to_mission_spec(scenario),
                                      VirtualMission(scenario).run().value()));
  const auto read_all = [&]() -> Result<std::string> {
    const auto database = FLOTILLA_TRY(MissionDatabase::open(dir.path()));
    const std::string spec = FLOTILLA_TRY(database->mission_spec()).SerializeAsString();
    return spec + FLOTILLA_TRY(database->read()).SerializeAsString();
  };
  const std::string expected = read_all().value();
  const std::string sound = contents(dir / "mission.db");
  int refused = 0;
  Rng rng(1);
  for (int trial = 0; trial < 1500; ++trial) {
    // Most of a page is empty or rows, so half of the flips go to the head that says where they
    // are.
    constexpr std::size_t kPageBytes = 4096;
    std::size_t place = rng.below(sound.size());
    if (trial % 2 == 0) place = place / kPageBytes * kPageBytes + rng.below(32);
    std::string bytes = sound;
    bytes[place] ^= static_cast<char>(1 << rng.below(8));
    dir.write("mission.db", bytes);
    const Result<std::string> read = read_all();
    refused += read ? 0 : 1;
    ASSERT_TRUE(!read || *read == expected) << "a flip in byte " << place << " passed unseen";
  }
  EXPECT_GT(refused, 100);
}

pb::Envelope sound_heartbeat(const Scenario& scenario) {
  pb::Envelope beat = envelope("b", kCoordinator);
  pb::Heartbeat& heartbeat = *beat.mutable_heartbeat();
  Journal::open(journal_of(2), header()).value().describe(heartbeat);
  heartbeat.set_mission(scenario.id);
  heartbeat.set_incarnation(1);
  pb::Report& report = *heartbeat.mutable_report();
  report.mutable_position()->set_x(scenario.water().nodes()[0].x);
  report.mutable_position()->set_y(scenario.water().nodes()[0].y);
  *report.mutable_home() = report.position();
  report.set_range_left_m(1000);
  report.set_sensors(1);
  return beat;
}

TEST(Wire, NumbersThatAreNotFiniteOrOutOfBoundsAreRefusedByName) {
  pb::Envelope beat = sound_heartbeat(small_mission());
  ASSERT_TRUE(decode(beat.SerializeAsString()));
  for (const double absurd : {std::nan(""), HUGE_VAL, 1e300}) {
    beat.mutable_heartbeat()->mutable_report()->mutable_position()->set_x(absurd);
    EXPECT_THAT(decode(beat.SerializeAsString()).error().message,
                HasSubstr("heartbeat.report.position.x"));
  }
}

TEST(Wire, NoMangledHeartbeatUpsetsTheCoordinatorOrItsPlanner) {
  const auto scenario = std::make_shared<const Scenario>(small_mission());
  const Host host(Host::Time::kVirtual);
  const std::string sound = sound_heartbeat(*scenario).SerializeAsString();
  int plans = 0;
  EXPECT_TRUE(rc::check([&](std::uint64_t seed) {
    Rng rng(seed);
    std::string bytes = sound;
    bytes[rng.below(bytes.size())] = static_cast<char>(rng());
    auto decoded = decode(bytes);
    if (!decoded) return;
    auto coordinator =
        Coordinator::resume({scenario, std::make_shared<MemoryStore>(), &host.clock()}).value();
    Message message{*decoded};
    Effects effects;
    coordinator->receive(message, 1, effects);
    for (Message& sent : effects.messages) {
      if (sent.envelope.to() != kPlanWorker) continue;
      Effects answer;
      PlanWorker(planning_setup(*scenario)).receive(sent, 1, answer);
      RC_ASSERT(answer.messages.at(0).payload_as<PlanDone>()->outcome.has_value());
      ++plans;
    }
  }));
  EXPECT_GT(plans, 10);
}

TEST(Settings, WhatIsWrittenReadsBackTheSame) {
  const TempDir dir;
  EXPECT_TRUE(rc::check([&](std::uint32_t seed) {
    Scenario scenario = small_mission({"seed=" + std::to_string(seed), "fleet.dwell_s=0.1"});
    for (const pb::Fault& fault : draw_faults(scenario)) *scenario.mission.add_faults() = fault;
    scenario.mission.mutable_parameters(0)->set_unit("µg/\"L\"\\");
    pb::Mission read;
    RC_ASSERT(
        read_settings(dir.write("mission.toml", to_toml(scenario.mission)), read).has_value());
    RC_ASSERT(read.SerializeAsString() == scenario.mission.SerializeAsString());
  }));
}

TEST(Settings, ErrorsNameTheFileTheLineAndTheCause) {
  const TempDir dir;
  const auto error = [&](const std::string& text) {
    pb::Mission mission;
    return read_settings(dir.write("m.toml", text), mission).error().message;
  };
  EXPECT_THAT(error("[fleet]\nbots = 3"),
              HasSubstr("m.toml:2: unknown key 'fleet.bots'; did you mean 'fleet.boats'"));
  EXPECT_THAT(error("[fleet]\nseed = 3"),
              HasSubstr("did you mean 'seed'? That one must stand above the first [table]"));
  EXPECT_THAT(error("boats = 3"), HasSubstr("did you mean 'fleet.boats'"));
  EXPECT_THAT(error("parameters = ['pH']"), HasSubstr("such as [{name = ...}]"));
  EXPECT_THAT(error("[map]\nfile = north.kml"), HasSubstr("needs quotes, as in \"north.kml\""));
  EXPECT_THAT(error("screening = True"), ::testing::Not(HasSubstr("quotes")));
  EXPECT_THAT(error("\n\n[fleet]\nspeed_mps = -1"),
              HasSubstr("m.toml:4: fleet.speed_mps: -1 is too small"));
  EXPECT_THAT(error("fleet.boats = 2.5"), HasSubstr("not a whole number"));
  EXPECT_THAT(error("fleet.range_m = '1,5'"), HasSubstr("not a number"));
  EXPECT_THAT(error("[[faults]]\nkind = 'crsh'"), HasSubstr("did you mean 'crash'"));
  EXPECT_THAT(error("seed = "), HasSubstr("m.toml:1:"));
}

}  // namespace
}  // namespace flotilla::test
