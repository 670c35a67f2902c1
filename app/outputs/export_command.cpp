#include "app/command.hpp"
#include "app/outputs/mission_outputs.hpp"
#include "drivers/storage/mission_database.hpp"

namespace flotilla {
namespace {

Result<> export_mission(const Arguments& arguments) {
  const std::filesystem::path folder = arguments.text("DIR");
  std::optional<double> time_s;
  if (arguments.has("--time-s")) time_s = FLOTILLA_TRY(arguments.number("--time-s", 0, -1e9, 1e9));
  const auto database = FLOTILLA_TRY(MissionDatabase::open(folder));
  const Scenario scenario = FLOTILLA_TRY(database->briefing().and_then(from_briefing));
  fmt::print("{}",
             FLOTILLA_TRY(write_outputs(folder, scenario, FLOTILLA_TRY(database->read()), time_s)));
  return {};
}

const CommandRegistry::Add kExport(
    {.name = "export",
     .summary = "Write or refresh a mission's outputs from its mission.db, even while it runs",
     .flags = {{"DIR", "DIR", "The mission's folder", true},
               {"--time-s", "S", "Map the lake as it was at this mission time"}},
     .examples = "  flotilla export out/survey",
     .run = export_mission});

}  // namespace
}  // namespace flotilla
