#pragma once

#include <filesystem>
#include <memory>
#include <mutex>

#include "drivers/storage/sqlite.hpp"
#include "messages/store.hpp"

namespace flotilla {

/// mission.db. Other processes may read it while a coordinator writes.
class MissionDatabase final : public Store {
 public:
  static constexpr int kFormatVersion = 1;

  /// How far a reader has come.
  struct Cursor {
    std::int64_t entry = 0;
    std::int64_t event = 0;
  };

  static std::filesystem::path file_in(const std::filesystem::path& folder) {
    return folder / "mission.db";
  }

  /// The file appears only once it is whole, and takes the place of any that is there.
  static Result<> create(const std::filesystem::path& folder, const pb::MissionSpec& mission_spec,
                         const pb::Record& record);
  static Result<std::shared_ptr<MissionDatabase>> open(const std::filesystem::path& folder);

  explicit MissionDatabase(Sqlite database) : database_(std::move(database)) {}

  Result<pb::MissionSpec> mission_spec();
  Result<pb::Record> resume() override;
  Result<> commit(const pb::Record& changes) override;
  Result<pb::Record> read() override;
  /// As `read`, but with only the entries and events past the cursor, which it moves on.
  Result<pb::Record> read_after(Cursor& cursor);

 private:
  std::mutex mutex_;
  Sqlite database_;
};

}  // namespace flotilla
