// Each interface's real and simulated implementations face the same test.
#include <mutex>

#include "drivers/postgres/postgres_store.hpp"
#include "drivers/storage/files.hpp"
#include "drivers/storage/mission_database.hpp"
#include "drivers/zmq/zmq_transport.hpp"
#include "tests/runtime/scenarios.hpp"
#include "tests/support/process.hpp"

namespace flotilla::test {
namespace {

class Contract : public testing::TestWithParam<bool> {
 protected:
  static bool real() { return GetParam(); }
  static Host::Time time() { return real() ? Host::Time::kReal : Host::Time::kVirtual; }
  TempDir dir;
};

INSTANTIATE_TEST_SUITE_P(, Contract, testing::Bool(),
                         [](const auto& info) { return info.param ? "Real" : "Simulated"; });

pb::Record changes(std::uint64_t epoch, const std::string& boat,
                   std::initializer_list<int> indices) {
  pb::Record record;
  record.set_epoch(epoch);
  record.add_members()->set_name(boat);
  record.mutable_members(0)->set_revision(indices.size());
  for (const int index : indices) {
    pb::StoredEntry& stored = *record.add_entries();
    stored.set_boat(boat);
    stored.set_journal("j");
    stored.mutable_entry()->set_index(index);
  }
  return record;
}

void check_store(const std::shared_ptr<Store>& store) {
  EXPECT_EQ(store->resume()->epoch(), 1);

  pb::Record first = changes(1, "b'); DROP TABLE boats; --", {1});
  first.set_planner_memory(std::string("a\0b", 3));
  first.add_events()->set_reason("why");
  ASSERT_TRUE(store->commit(first));
  ASSERT_TRUE(store->commit(changes(1, "a", {1})));
  ASSERT_TRUE(store->commit(changes(1, "a", {1, 2})));

  const pb::Record record = store->resume().value();
  EXPECT_EQ(record.epoch(), 2);
  EXPECT_EQ(record.entries_size(), 3);
  EXPECT_EQ(record.entries(0).boat(), first.members(0).name());
  ASSERT_EQ(record.members_size(), 2);
  EXPECT_EQ(record.members(0).revision(), 2);
  EXPECT_EQ(record.planner_memory(), first.planner_memory());
  EXPECT_EQ(record.events(0).reason(), "why");
  EXPECT_FALSE(store->commit(changes(1, "late", {1})));
  EXPECT_EQ(store->read()->entries_size(), 3);
}

TEST_P(Contract, Store) {
  ASSERT_TRUE(MissionDatabase::create(dir.path(), {}, {}));
  std::shared_ptr<Store> store = std::make_shared<MemoryStore>();
  if (real()) store = MissionDatabase::open_for_writing(dir.path()).value();
  check_store(store);
}

/// tests/missions/test_recovery.py starts a server, and runs this against it.
TEST(DISABLED_Postgres, KeepsTheContractAndFencesOffAnOldLeader) {
  const char* url = std::getenv("FLOTILLA_POSTGRES");
  ASSERT_NE(url, nullptr);
  const auto first = PostgresStore::open(url).value();
  const auto second = PostgresStore::open(url).value();
  ASSERT_TRUE(first->create({}, {}));
  const std::int64_t stale_beat = second->lead()->beat;
  ASSERT_TRUE(first->take_lead(1, stale_beat).value());
  check_store(first);

  EXPECT_FALSE(second->take_lead(2, stale_beat).value());
  EXPECT_FALSE(second->resume());
  ASSERT_TRUE(second->take_lead(2, second->lead()->beat).value());
  EXPECT_EQ(first->commit(changes(2, "late", {1})).error().kind, Error::Kind::kInvalid);
  EXPECT_EQ(second->resume()->entries_size(), 3);
}

TEST_P(Contract, LogFile) {
  const std::shared_ptr<LogFile> file =
      real() ? open_log_file(dir / "log") : std::make_shared<MemoryFile>();
  EXPECT_EQ(file->read().value(), "");
  ASSERT_TRUE(file->write_at(0, "whole torn"));
  ASSERT_TRUE(file->write_at(5, "!"));
  ASSERT_TRUE(file->sync());
  EXPECT_EQ(file->read().value(), "whole!");
}

TEST_P(Contract, Clock) {
  std::atomic<double> fired_s = 0;
  Host host(time());
  const double start_s = host.clock().monotonic_s();
  const double start_utc_s = host.clock().utc_s();
  host.after(0.05, [&] { fired_s = host.clock().monotonic_s(); });
  ASSERT_TRUE(host.run_until([&] { return fired_s > 0; }));
  EXPECT_GE(fired_s - start_s, 0.05);
  EXPECT_GT(host.clock().utc_s(), start_utc_s);
}

TEST_P(Contract, Transport) {
  Host host(time());
  SimulatedNetwork network(host, Rng(1));
  const std::string url = "tcp://127.0.0.1:" + std::to_string(free_port());
  const auto server = real() ? listen_on(url, {}).value() : network.server();
  server->listen([&](const Sender& sender, const std::string& bytes) {
    server->send(sender.connection, bytes + "!");
  });
  server->send("nobody", "dropped");

  const std::vector<std::string> packets = {std::string("a\0b", 3), std::string(100'000, 'x')};
  std::vector<std::shared_ptr<Transport>> clients;
  std::array<std::atomic<int>, 2> echoes{};
  for (std::size_t i = 0; i < packets.size(); ++i) {
    clients.push_back(real() ? connect_to(url, {}).value() : network.client({std::to_string(i)}));
    clients[i]->listen([&, i](const Sender&, const std::string& bytes) {
      EXPECT_EQ(bytes, packets[i] + "!");
      ++echoes[i];
    });
  }
  host.run_until([&] {
    for (std::size_t i = 0; i < packets.size(); ++i) clients[i]->send("", packets[i]);
    return (echoes[0] > 0 && echoes[1] > 0) || host.clock().monotonic_s() > 20;
  });
  for (const auto& client : clients) client->close();
  server->close();
  host.stop();
  EXPECT_GT(echoes[0], 0);
  EXPECT_GT(echoes[1], 0);
}

}  // namespace
}  // namespace flotilla::test
