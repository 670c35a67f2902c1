#include <unistd.h>

#include "app/command.hpp"
#include "app/config/mission_folder.hpp"
#include "app/live/storage/mission_storage.hpp"
#include "app/outputs/from_journals.hpp"
#include "app/outputs/geo/routes.hpp"
#include "app/outputs/mission_outputs.hpp"
#include "app/outputs/summary/mission_summary.hpp"
#include "app/shell/spec_cache.hpp"
#include "app/verdict/expectations.hpp"
#include "drivers/gis/write_route.hpp"
#include "drivers/storage/files.hpp"
#include "drivers/storage/mission_database.hpp"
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

Result<pb::Record> read_record(MissionDatabase& database, bool skip_damaged) {
  if (!skip_damaged) return database.read();
  std::vector<std::string> damage;
  Result<pb::Record> record = database.salvage(damage);
  for (const std::string& description : damage) fmt::print(stderr, "Left out: {}\n", description);
  return record;
}

/// The folder with the mission.db to export. From PostgreSQL or from journals, that is made first.
Result<std::filesystem::path> database_folder(const Arguments& arguments) {
  std::filesystem::path given = arguments.text("DIR");
  std::vector<std::string> journals = arguments.list("--journal");
  if (arguments.has("--store")) {
    const auto lock = FLOTILLA_TRY(lock_folder(given));
    FLOTILLA_TRY(
        FLOTILLA_TRY(postgres_storage(arguments.text("--store"), given))->copy_to_folder());
  }
  if (std::filesystem::exists(MissionDatabase::file_in(given))) {
    for (const std::string& file : journals) FLOTILLA_TRY(store_journal(file, given));
    return given;
  }
  // DIR is a journal or a boats' folder, or else the place for what --journal holds.
  const bool is_boats =
      std::filesystem::is_regular_file(given) || SpecCache(given).read().value_or(std::nullopt);
  if (is_boats || journals.empty()) journals.push_back(given);
  const JournalledMission mission = FLOTILLA_TRY(read_journals(journals));
  if (is_boats && !arguments.has("--out"))
    return invalid("{} is a boat's; name a folder for the outputs with --out", given.string());
  std::filesystem::path folder = arguments.text("--out", given);
  const auto lock = FLOTILLA_TRY(claim_mission_folder(folder, false));
  FLOTILLA_TRY(MissionDatabase::create(folder, mission.spec, mission.record));
  return folder;
}

Result<> export_mission(const Arguments& arguments) {
  OutputOptions options{.pictures = FLOTILLA_TRY(read_picture_flag(arguments))};
  if (arguments.has("--time-s"))
    options.time_s = FLOTILLA_TRY(arguments.number("--time-s", 0, -1e9, 1e9));
  const std::size_t route_items = FLOTILLA_TRY(
      arguments.integer("--route-items", kSmallBoardItems, kLeastBoardItems, UINT16_MAX));
  const std::filesystem::path folder = FLOTILLA_TRY(database_folder(arguments));
  const auto database = FLOTILLA_TRY(MissionDatabase::open(folder));
  const Scenario scenario = FLOTILLA_TRY(database->mission_spec().and_then(from_mission_spec));
  pb::Record record = FLOTILLA_TRY(read_record(*database, arguments.has("--skip-damaged")));
  log_missing_faults(scenario.mission, record);
  const std::filesystem::path out = arguments.text("--out", folder);
  std::filesystem::create_directories(out);
  if (access(out.c_str(), W_OK) != 0)
    return invalid("cannot write in {}; name another folder with --out", out.string());
  if (!std::filesystem::equivalent(out, folder) &&
      std::filesystem::exists(MissionDatabase::file_in(out)))
    return invalid("{} holds another mission; choose another --out", out.string());
  if (arguments.has("--routes"))
    FLOTILLA_TRY(write_routes(out / "routes", scenario, record, route_items));
  if (record.state().stage() == pb::FINISHED && !options.time_s) {
    options.conclude = [&](std::span<const Score> scores, Summary& summary) {
      add_verdict(check_expectations(scenario, record, scores), summary);
    };
  }
  fmt::print("{}", FLOTILLA_TRY(write_outputs(out, scenario, record, options)));
  if (arguments.has("--routes"))
    fmt::print("Routes for autopilots are in {}\n", (out / "routes").string());
  return {};
}

const CommandRegistry::Add kExport(
    {.name = "export",
     .summary = "Write or refresh a mission's outputs from its mission.db, even while it runs",
     .flags = {{"DIR", "DIR",
                "The mission's folder; or with no database, a boat's folder or journal", true},
               {"--store", "URL", "First copy the mission from postgresql://... into DIR"},
               {"--out", "DIR", "Write the outputs here, as from a read-only folder"},
               {"--skip-damaged", "", "Leave out and list the rows that fail their checksums"},
               {"--time-s", "S", "Map the lake as it was at this mission time"},
               picture_flag(),
               {"--routes", "", "Also write each boat's route as .plan and QGC WPL 110"},
               {"--route-items", "N", "Split routes for a board that holds N items (default 650)"},
               {.name = "--journal",
                .value = "FILE",
                .help = "First add what a lost boat's journal still holds",
                .repeats = true}},
     .examples = "  flotilla export out/survey\n  flotilla export out/survey --pictures png",
     .run = export_mission});

}  // namespace
}  // namespace flotilla
