#include "app/live/storage/mission_storage.hpp"
#include "app/shell/log.hpp"
#include "drivers/storage/mission_database.hpp"

namespace flotilla {
namespace {

class FolderStorage final : public MissionStorage {
 public:
  explicit FolderStorage(std::filesystem::path folder) : folder_(std::move(folder)) {}

  Result<std::optional<StoredMission>> find_mission() override {
    if (!std::filesystem::exists(MissionDatabase::file_in(folder_))) return std::nullopt;
    const auto database = FLOTILLA_TRY(MissionDatabase::open(folder_));
    return StoredMission{FLOTILLA_TRY(database->mission_spec()), folder_.string()};
  }

  [[nodiscard]] bool is_shared() const override { return false; }
  Result<std::optional<StoredMission>> adopt_folder() override { return find_mission(); }
  bool await_lead(LiveProcess& /*process*/) override { return true; }
  Result<> copy_to_folder() override { return {}; }

  Result<std::shared_ptr<Store>> open_store() override {
    database_ = FLOTILLA_TRY(MissionDatabase::open_for_writing(folder_));
    return database_;
  }

  void close_store() override {
    if (const Result<> folded = database_->leave_wal_mode(); !folded) {
      log_warning(folded.error().message +
                  "; while another program has it open, copy mission.db-wal with it");
    }
  }

 private:
  std::filesystem::path folder_;
  std::shared_ptr<MissionDatabase> database_;
};

}  // namespace

std::unique_ptr<MissionStorage> folder_storage(std::filesystem::path folder) {
  return std::make_unique<FolderStorage>(std::move(folder));
}

Result<pb::Record> read_folder(const std::filesystem::path& folder) {
  return FLOTILLA_TRY(MissionDatabase::open(folder))->read();
}

}  // namespace flotilla
