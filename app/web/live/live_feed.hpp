#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "actors/runtime/rpc_client.hpp"
#include "drivers/storage/mission_database.hpp"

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

  explicit StatusFeed(RpcClient& rpc) : rpc_(rpc) {}

  Answer latest();
  /// The status in the coordinator's reply becomes the latest.
  Answer command(const pb::Command& command);

 private:
  Answer ask(const pb::Command& command);

  RpcClient& rpc_;
  std::mutex mutex_;
  Answer latest_;
  Instant fresh_until_;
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

  explicit HistoryFeed(std::shared_ptr<MissionDatabase> database)
      : database_(std::move(database)) {}

  /// About a megabyte of the stretches from number `first` on.
  Result<Page> from(std::size_t first, bool read_afresh);

 private:
  std::shared_ptr<MissionDatabase> database_;
  std::mutex mutex_;
  MissionDatabase::Cursor cursor_;
  std::vector<std::string> stretches_;
  Instant fresh_until_;
};

}  // namespace flotilla::web
