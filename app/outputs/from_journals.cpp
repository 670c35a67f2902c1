#include "app/outputs/from_journals.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "drivers/storage/files.hpp"
#include "drivers/storage/spec_cache.hpp"
#include "messages/record/journal_format.hpp"

namespace flotilla {
namespace {

namespace fs = std::filesystem;

Result<JournalContents> read_journal(const fs::path& file) {
  return in_context(file, parse_journal(FLOTILLA_TRY(read_file(file))));
}

void add_entries(const JournalContents& journal, pb::Record& record) {
  for (const pb::Entry& entry : journal.entries) {
    pb::StoredEntry& stored = *record.add_entries();
    stored.set_boat(journal.header->boat());
    stored.set_journal(journal.header->journal());
    *stored.mutable_entry() = entry;
  }
}

/// Of a journal's own mission, or of a folder's latest.
SpecCache::Found spec_at(const fs::path& path) {
  if (!fs::is_regular_file(path)) return SpecCache(path).latest();
  const JournalContents journal = FLOTILLA_TRY(read_journal(path));
  if (!journal.header) return std::nullopt;
  return SpecCache(path.parent_path()).of_mission(journal.header->mission());
}

Result<pb::MissionSpec> find_spec(std::span<const std::string> paths) {
  std::optional<pb::MissionSpec> found;
  for (const fs::path path : paths) {
    auto spec = FLOTILLA_TRY(spec_at(path));
    if (found && spec && spec->mission_id() != found->mission_id())
      return invalid("{} is of mission {}, and the others of mission {}", path.string(),
                     spec->mission_id(), found->mission_id());
    // A real boat's has no simulated truth.
    if (spec && (!found || spec->ByteSizeLong() > found->ByteSizeLong())) found = std::move(spec);
  }
  if (found) return *found;
  return invalid("{} holds no mission: there is no mission.db, nor a boat's {}", paths.front(),
                 SpecCache::kFileName);
}

/// As much of each boat as the outputs need.
void add_members(pb::Record& record) {
  std::map<std::string, pb::Member> members;
  for (const pb::StoredEntry& stored : record.entries()) {
    pb::Member& member = members[stored.boat()];
    member.set_name(stored.boat());
    pb::Report& report = *member.mutable_report();
    *report.mutable_position() = stored.entry().position();
    if (!report.has_home()) *report.mutable_home() = report.position();
    if (stored.entry().sample().has_utc_s()) report.set_real(true);
    pb::MissionState& state = *record.mutable_state();
    state.set_time_s(std::max(state.time_s(), stored.entry().time_s()));
  }
  for (auto& [name, member] : members) *record.add_members() = std::move(member);
}

}  // namespace

Result<> add_journal(const fs::path& file, const std::string& mission_id, pb::Record& record) {
  const JournalContents journal = FLOTILLA_TRY(read_journal(file));
  if (!journal.header || journal.header->mission() != mission_id)
    return invalid("{} is not a journal of mission {}", file.string(), mission_id);
  add_entries(journal, record);
  return {};
}

Result<> merge_journal(const fs::path& file, const std::string& mission_id, pb::Record& record) {
  FLOTILLA_TRY(add_journal(file, mission_id, record));
  auto& entries = *record.mutable_entries();
  std::set<std::tuple<std::string, std::string, std::uint64_t>> seen;
  const auto is_repeat = [&](const pb::StoredEntry& stored) {
    return !seen.emplace(stored.boat(), stored.journal(), stored.entry().index()).second;
  };
  entries.erase(std::remove_if(entries.begin(), entries.end(), is_repeat), entries.end());
  const auto place = [](const pb::StoredEntry& stored) {
    return std::pair(stored.entry().time_s(), stored.entry().index());
  };
  std::stable_sort(entries.begin(), entries.end(),
                   [&](const auto& one, const auto& other) { return place(one) < place(other); });
  return {};
}

Result<JournalledMission> read_journals(std::span<const std::string> paths) {
  JournalledMission mission{FLOTILLA_TRY(find_spec(paths)), {}};
  std::set<fs::path> files;
  for (const fs::path path : paths) {
    if (!fs::is_directory(path)) {
      pb::Record checked;
      FLOTILLA_TRY(add_journal(path, mission.spec.mission_id(), checked));
      files.insert(path);
      continue;
    }
    for (const fs::directory_entry& file : fs::directory_iterator(path)) {
      if (file.path().extension() == ".journal") files.insert(file.path());
    }
  }
  // Of two copies of a journal the longer is used. A real boat's folder holds earlier missions too.
  std::map<std::pair<std::string, std::string>, JournalContents> journals;
  for (const fs::path& file : files) {
    JournalContents journal = FLOTILLA_TRY(read_journal(file));
    if (!journal.header || journal.header->mission() != mission.spec.mission_id()) continue;
    JournalContents& kept = journals[{journal.header->boat(), journal.header->journal()}];
    if (journal.entries.size() >= kept.entries.size()) kept = std::move(journal);
  }
  if (journals.empty())
    return invalid("{} holds no journal of mission {}", paths.front(), mission.spec.mission_id());
  for (const auto& [name, journal] : journals) add_entries(journal, mission.record);
  add_members(mission.record);
  return mission;
}

}  // namespace flotilla
