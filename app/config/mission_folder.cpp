#include "app/config/mission_folder.hpp"

#include "drivers/storage/files.hpp"

namespace flotilla {

Result<std::shared_ptr<void>> claim_mission_folder(const std::filesystem::path& folder,
                                                   bool overwrite) {
  auto lock = FLOTILLA_TRY(lock_folder(folder));
  for (const char* name : {"mission.db", "samples.csv", "summary.json"}) {
    if (!overwrite && std::filesystem::exists(folder / name)) {
      return invalid("{} already exists; choose another --out (`run --overwrite` replaces it)",
                     (folder / name).string());
    }
  }
  return lock;
}

}  // namespace flotilla
