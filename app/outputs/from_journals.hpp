#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "core/result.hpp"
#include "messages/record.pb.h"

namespace flotilla {

/// Adds the entries of a journal file to the record. Fails if it is of another mission.
Result<> add_journal(const std::filesystem::path& file, const std::string& mission_id,
                     pb::Record& record);

/// Likewise, but only those that the record lacks. All are then in order of time.
Result<> merge_journal(const std::filesystem::path& file, const std::string& mission_id,
                       pb::Record& record);

struct JournalledMission {
  pb::MissionSpec spec;
  pb::Record record;
};

/// A mission as its boats hold it, with no database. Each path is a journal or a boats' state
/// folder. The mission's settings come from the mission spec that lies beside any of them.
Result<JournalledMission> read_journals(std::span<const std::string> paths);

}  // namespace flotilla
