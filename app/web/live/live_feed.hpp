#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "actors/runtime/rpc_client.hpp"
#include "drivers/storage/mission_database.hpp"
#include "messages/mission/scenario.hpp"

namespace flotilla::web {

using Instant = std::chrono::steady_clock::time_point;
/// A finished answer, shared by all who ask for it.
using SharedText = std::shared_ptr<const std::string>;

inline SharedText share(std::string text) {
  return std::make_shared<const std::string>(std::move(text));
}

/// The coordinator's status, asked for a few times a second at most, however many want it.
class StatusFeed {
 public:
  struct Snapshot {
    pb::Status status;
    std::string fleet_json;
  };
  using Answer = Result<std::shared_ptr<const Snapshot>>;

  StatusFeed(RpcClient& rpc, std::shared_ptr<const Scenario> scenario)
      : rpc_(&rpc), scenario_(std::move(scenario)) {}

  Answer latest();
  /// The status in the coordinator's reply becomes the latest.
  Answer command(const pb::Command& command);
  /// From now on the coordinator is not asked, and every answer says that it has stopped.
  void close();

 private:
  Answer ask(const pb::Command& command);

  RpcClient* rpc_;
  std::shared_ptr<const Scenario> scenario_;
  std::mutex mutex_;
  Answer latest_;
  Instant fresh_until_;
};

/// Reads mission.db a stretch at a time. Any thread may call it.
class RecordReader {
 public:
  explicit RecordReader(std::shared_ptr<MissionDatabase> database)
      : database_(std::move(database)) {}

  /// The state and the members, and whatever has been added since the last call.
  Result<pb::Record> next();
  /// Lets go of the file, and keeps the rest of it for `next`. Returns the state and the members.
  Result<pb::Record> close();

 private:
  std::mutex mutex_;
  std::shared_ptr<MissionDatabase> database_;
  MissionDatabase::Cursor cursor_;
  pb::Record rest_;
};

/// The mission's record, as a growing list of stretches. It is read from mission.db, so the
/// coordinator takes no part.
class HistoryFeed {
 public:
  struct Page {
    std::string json;  ///< A list of stretches.
    std::size_t next = 0;
    bool more = false;
  };

  explicit HistoryFeed(std::shared_ptr<MissionDatabase> database) : reader_(std::move(database)) {}

  /// About a megabyte of the stretches from number `first` on.
  Result<Page> from(std::size_t first, bool read_afresh);
  Result<pb::Record> close() { return reader_.close(); }

 private:
  RecordReader reader_;
  std::mutex mutex_;
  std::vector<std::string> stretches_;
  Instant fresh_until_;
};

}  // namespace flotilla::web
