#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "actors/boat/reporting/journal.hpp"
#include "drivers/storage/spec_cache.hpp"

namespace flotilla {

/// A real boat's state folder: a journal for each mission, and what a restart needs.
class BoatFolder {
 public:
  explicit BoatFolder(const std::filesystem::path& folder) : folder_(folder), cache_(folder) {}

  [[nodiscard]] std::filesystem::path journal_file(const std::string& mission) const;
  /// Empty if there is none.
  [[nodiscard]] Result<JournalContents> journal(const std::string& mission) const;

  /// The mission that the boat is in, if it has not left it.
  [[nodiscard]] Result<std::optional<pb::MissionSpec>> mission() const { return cache_.current(); }
  [[nodiscard]] Result<> enter_mission(const pb::MissionSpec& spec) const;
  [[nodiscard]] Result<> leave_mission() const;
  /// Where a mission that comes in parts is gathered.
  [[nodiscard]] std::filesystem::path partial_mission_file() const {
    return folder_ / "briefing.parts";
  }

  /// The longitude and latitude of its home in the mission before, if it was away when that was cut
  /// off.
  [[nodiscard]] Result<std::optional<pb::Place>> earlier_home() const;

 private:
  [[nodiscard]] Result<> note_home_if_away(const pb::MissionSpec& earlier) const;
  [[nodiscard]] std::filesystem::path home_file() const { return folder_ / "home.pb"; }

  std::filesystem::path folder_;
  SpecCache cache_;
};

}  // namespace flotilla
