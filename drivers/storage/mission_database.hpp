#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "drivers/storage/mission_tables.hpp"
#include "messages/record/store.hpp"

namespace flotilla {

/// mission.db. Other processes may read it while a coordinator writes. Damage fails a read.
class MissionDatabase final : public Store {
 public:
  using Cursor = mission_tables::Cursor;

  static std::filesystem::path file_in(const std::filesystem::path& folder) {
    return folder / "mission.db";
  }

  /// The file appears only once it is whole, and takes the place of any that is there.
  static Result<> create(const std::filesystem::path& folder, const pb::MissionSpec& mission_spec,
                         const pb::Record& record);
  /// For reading. It changes nothing: an older format is migrated in memory.
  static Result<std::shared_ptr<MissionDatabase>> open(const std::filesystem::path& folder);
  /// Migrates an older format on disk. The caller must hold the folder's lock.
  static Result<std::shared_ptr<MissionDatabase>> open_for_writing(
      const std::filesystem::path& folder);

  explicit MissionDatabase(Sqlite database) : database_(std::move(database)) {}

  Result<pb::MissionSpec> mission_spec();
  Result<pb::Record> resume() override;
  Result<> commit(const pb::Record& changes) override;
  Result<pb::Record> read() override;
  /// As `read`, but with only the entries and events past the cursor, which it moves on.
  Result<pb::Record> read_after(Cursor& cursor);
  /// As `read`, but it leaves damaged rows out, and describes each in `damage`.
  Result<pb::Record> salvage(std::vector<std::string>& damage);
  /// Folds the write-ahead log back in, so that the one file can be copied and read anywhere.
  /// Fails while another connection is open.
  Result<> leave_wal_mode();

 private:
  Result<pb::Record> read_after(Cursor& cursor, const mission_tables::DamageHandler& on_damage);

  std::mutex mutex_;
  Sqlite database_;
};

}  // namespace flotilla
