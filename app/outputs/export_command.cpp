#include "app/command.hpp"
#include "app/outputs/mission_outputs.hpp"
#include "app/outputs/routes.hpp"
#include "drivers/storage/mission_database.hpp"

namespace flotilla {
namespace {

Result<> export_mission(const Arguments& arguments) {
  const std::filesystem::path folder = arguments.text("DIR");
  std::optional<double> time_s;
  if (arguments.has("--time-s")) time_s = FLOTILLA_TRY(arguments.number("--time-s", 0, -1e9, 1e9));
  const auto database = FLOTILLA_TRY(MissionDatabase::open(folder));
  const Scenario scenario = FLOTILLA_TRY(database->briefing().and_then(from_briefing));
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
               {"--routes", "", "Also write each boat's route as .plan and QGC WPL 110"}},
     .examples = "  flotilla export out/survey",
     .run = export_mission});

}  // namespace
}  // namespace flotilla
