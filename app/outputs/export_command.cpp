#include "app/command.hpp"
#include "app/outputs/export.hpp"
#include "app/pictures/picture_flag.hpp"
#include "drivers/gis/write_route.hpp"

namespace flotilla {
namespace {

Result<> run_export(const Arguments& arguments) {
  ExportRequest request{.source = arguments.text("DIR"),
                        .journals = arguments.list("--journal"),
                        .skip_damaged = arguments.has("--skip-damaged"),
                        .pictures = FLOTILLA_TRY(read_picture_flag(arguments)),
                        .note = [](const std::string& lines) { fmt::print(stderr, "{}", lines); }};
  if (arguments.has("--out")) request.out = arguments.text("--out");
  if (arguments.has("--store")) request.store_url = arguments.text("--store");
  if (arguments.has("--time-s"))
    request.time_s = FLOTILLA_TRY(arguments.number("--time-s", 0, -1e9, 1e9));
  const std::size_t route_items = FLOTILLA_TRY(
      arguments.integer("--route-items", kSmallBoardItems, kLeastBoardItems, UINT16_MAX));
  if (arguments.has("--routes")) request.route_items = route_items;
  fmt::print("{}", FLOTILLA_TRY(export_mission(request)));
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
     .run = run_export});

}  // namespace
}  // namespace flotilla
