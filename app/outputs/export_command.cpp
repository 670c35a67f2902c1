#include "actors/boat/journal.hpp"
#include "app/command.hpp"
#include "app/outputs/mission_outputs.hpp"
#include "app/outputs/routes.hpp"
#include "drivers/storage/files.hpp"
#include "drivers/storage/mission_database.hpp"

namespace flotilla {
namespace {

/// Stores what a boat still held when the mission ended. Entries that are there already are
/// skipped.
Result<> add_journal(const std::string& file, const Scenario& scenario, Store& store) {
  const JournalContents journal =
      FLOTILLA_TRY(in_context(file, parse_journal(FLOTILLA_TRY(read_file(file)))));
  if (!journal.header || journal.header->mission() != scenario.id) {
    return invalid("{} is not a journal of mission {}", file, scenario.id);
  }
  pb::Record changes;
  changes.set_epoch(FLOTILLA_TRY(store.read()).epoch());
  for (const pb::Entry& entry : journal.entries) {
    pb::StoredEntry& stored = *changes.add_entries();
    stored.set_boat(journal.header->boat());
    stored.set_journal(journal.header->journal());
    *stored.mutable_entry() = entry;
  }
  return store.commit(changes);
}

Result<> export_mission(const Arguments& arguments) {
  const std::filesystem::path folder = arguments.text("DIR");
  std::optional<double> time_s;
  if (arguments.has("--time-s")) time_s = FLOTILLA_TRY(arguments.number("--time-s", 0, -1e9, 1e9));
  const auto database = FLOTILLA_TRY(MissionDatabase::open(folder));
  const Scenario scenario = FLOTILLA_TRY(database->mission_spec().and_then(from_mission_spec));
  for (const std::string& file : arguments.list("--journal")) {
    const auto lock = FLOTILLA_TRY(lock_folder(folder));
    FLOTILLA_TRY(add_journal(file, scenario, *database));
  }
  const pb::Record record = FLOTILLA_TRY(database->read());
  if (arguments.has("--routes")) FLOTILLA_TRY(write_routes(folder / "routes", scenario, record));
  fmt::print("{}", FLOTILLA_TRY(write_outputs(folder, scenario, record, time_s)));
  if (arguments.has("--routes"))
    fmt::print("Routes for autopilots are in {}\n", (folder / "routes").string());
  return {};
}

const CommandRegistry::Add kExport(
    {.name = "export",
     .summary = "Write or refresh a mission's outputs from its mission.db, even while it runs",
     .flags = {{"DIR", "DIR", "The mission's folder", true},
               {"--time-s", "S", "Map the lake as it was at this mission time"},
               {"--routes", "", "Also write each boat's route as .plan and QGC WPL 110"},
               {.name = "--journal",
                .value = "FILE",
                .help = "First add what a lost boat's journal still holds",
                .repeats = true}},
     .examples = "  flotilla export out/survey",
     .run = export_mission});

}  // namespace
}  // namespace flotilla
