#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "app/shell/live_process.hpp"
#include "messages/record/store.hpp"

namespace flotilla {

struct StoredMission {
  pb::MissionSpec spec;
  std::string place;  ///< For errors to name.
};

/// Where a live coordinator keeps its mission. Whatever that is, the folder's mission.db has a copy
/// for the page and the outputs. `serve` makes the calls in the order in which they stand here.
class MissionStorage {
 public:
  virtual ~MissionStorage() = default;

  /// Writes nothing. Fails if the mission that it finds could not be resumed without loss.
  virtual Result<std::optional<StoredMission>> find_mission() = 0;
  /// Whether other coordinators may use it too.
  [[nodiscard]] virtual bool is_shared() const = 0;
  /// Takes in the folder's mission.db, unless it holds a mission. Returns the one that it now
  /// holds.
  virtual Result<std::optional<StoredMission>> adopt_folder() = 0;
  /// Returns true once this process leads, and false if the mission ends first or the process is
  /// interrupted.
  virtual bool await_lead(LiveProcess& process) = 0;
  /// Brings the folder's mission.db up to date, unless that would lose anything.
  virtual Result<> copy_to_folder() = 0;
  virtual Result<std::shared_ptr<Store>> open_store() = 0;
  /// Call once the coordinator has stopped. What goes wrong is only logged.
  virtual void close_store() = 0;
};

/// The folder's mission.db alone.
std::unique_ptr<MissionStorage> folder_storage(std::filesystem::path folder);
/// A PostgreSQL database, which a standby may share.
Result<std::unique_ptr<MissionStorage>> postgres_storage(const std::string& url,
                                                         const std::filesystem::path& folder);

/// All that the folder's mission.db holds.
Result<pb::Record> read_folder(const std::filesystem::path& folder);

}  // namespace flotilla
