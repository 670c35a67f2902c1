#include "app/outputs/export.hpp"

#include <unistd.h>

#include "app/config/mission_folder.hpp"
#include "app/live/storage/mission_storage.hpp"
#include "app/outputs/from_journals.hpp"
#include "app/outputs/geo/routes.hpp"
#include "app/outputs/mission_outputs.hpp"
#include "app/outputs/summary/mission_summary.hpp"
#include "app/verdict/expectations.hpp"
#include "app/verdict/live_guarantees.hpp"
#include "drivers/storage/files.hpp"
#include "drivers/storage/mission_database.hpp"
#include "drivers/storage/spec_cache.hpp"
#include "sim/faults/schedule.hpp"

namespace flotilla {
namespace {

/// Stores what a boat still held when the mission ended. Entries that are there already are
/// skipped.
Result<> store_journal(const std::string& file, const std::filesystem::path& folder) {
  const auto lock = FLOTILLA_TRY(lock_folder(folder));
  const auto database = FLOTILLA_TRY(MissionDatabase::open_for_writing(folder));
  const std::string mission = FLOTILLA_TRY(database->mission_spec()).mission_id();
  pb::Record changes;
  changes.set_epoch(FLOTILLA_TRY(database->read()).epoch());
  FLOTILLA_TRY(add_journal(file, mission, changes));
  return database->commit(changes);
}

Result<pb::Record> read_record(MissionDatabase& database, const ExportRequest& request) {
  if (!request.skip_damaged) return database.read();
  std::vector<std::string> damage;
  pb::Record record = FLOTILLA_TRY(database.salvage(damage));
  for (const std::string& description : damage)
    request.note(fmt::format("Left out: {}\n", description));
  if (damage.empty()) return record;
  const std::string mission = FLOTILLA_TRY(database.mission_spec()).mission_id();
  for (const std::string& file : request.journals)
    FLOTILLA_TRY(merge_journal(file, mission, record));
  return record;
}

/// The folder with the mission.db to export. From PostgreSQL or from journals, that is made first.
Result<std::filesystem::path> database_folder(const ExportRequest& request) {
  std::filesystem::path given = request.source;
  std::vector<std::string> journals = request.journals;
  if (request.store_url) {
    const auto lock = FLOTILLA_TRY(lock_folder(given));
    FLOTILLA_TRY(FLOTILLA_TRY(postgres_storage(*request.store_url, given))->copy_to_folder());
  }
  if (std::filesystem::exists(MissionDatabase::file_in(given))) {
    // Nothing is written to a damaged database, or a new checksum might cover the damage.
    if (request.skip_damaged && !read_folder(given)) return given;
    for (const std::string& file : journals) FLOTILLA_TRY(store_journal(file, given));
    return given;
  }
  // DIR is a journal or a boats' folder, or else the place for what --journal holds.
  const bool is_boats =
      std::filesystem::is_regular_file(given) || SpecCache(given).latest().value_or(std::nullopt);
  if (is_boats || journals.empty()) journals.push_back(given);
  const JournalledMission mission = FLOTILLA_TRY(read_journals(journals));
  if (is_boats && !request.out)
    return invalid("{} is a boat's; name a folder for the outputs with --out", given.string());
  std::filesystem::path folder = request.out.value_or(given);
  const auto lock = FLOTILLA_TRY(claim_mission_folder(folder, false));
  FLOTILLA_TRY(MissionDatabase::create(folder, mission.spec, mission.record));
  return folder;
}

}  // namespace

Result<std::string> export_mission(const ExportRequest& request) {
  const std::filesystem::path folder = FLOTILLA_TRY(database_folder(request));
  const auto database = FLOTILLA_TRY(MissionDatabase::open(folder));
  const Scenario scenario = FLOTILLA_TRY(database->mission_spec().and_then(from_mission_spec));
  pb::Record record = FLOTILLA_TRY(read_record(*database, request));
  log_missing_faults(scenario.mission, record);
  const std::filesystem::path out = request.out.value_or(folder);
  std::filesystem::create_directories(out);
  if (access(out.c_str(), W_OK) != 0)
    return invalid("cannot write in {}; name another folder with --out", out.string());
  if (!std::filesystem::equivalent(out, folder) &&
      std::filesystem::exists(MissionDatabase::file_in(out)))
    return invalid("{} holds another mission; choose another --out", out.string());
  if (request.route_items)
    FLOTILLA_TRY(write_routes(out / "routes", scenario, record, *request.route_items));
  const auto conclude = [&](std::span<const Score> scores, Summary& summary) {
    Verdict verdict = stored_checks(record);
    if (record.state().stage() == pb::FINISHED && !request.time_s)
      std::ranges::move(check_expectations(scenario, record, scores), std::back_inserter(verdict));
    add_verdict(verdict, summary);
  };
  std::string text = FLOTILLA_TRY(write_outputs(
      out, scenario, record,
      {.time_s = request.time_s, .pictures = request.pictures, .conclude = conclude}));
  if (request.route_items)
    text += fmt::format("Routes for autopilots are in {}\n", (out / "routes").string());
  return text;
}

}  // namespace flotilla
