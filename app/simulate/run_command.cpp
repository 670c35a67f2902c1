#include <unistd.h>

#include "app/config/earlier_samples.hpp"
#include "app/config/mission_flags.hpp"
#include "app/config/mission_folder.hpp"
#include "app/config/prepare_scenario.hpp"
#include "app/outputs/mission_outputs.hpp"
#include "drivers/storage/files.hpp"
#include "drivers/storage/mission_database.hpp"
#include "sim/virtual_mission.hpp"

namespace flotilla {
namespace {

namespace fs = std::filesystem;

/// The old mission's maps would otherwise lie beside the new one's, and pass for them.
void remove_maps_of_old_mission(const fs::path& folder) {
  const auto mission_spec =
      MissionDatabase::open(folder).and_then([](const auto& old) { return old->mission_spec(); });
  if (!mission_spec) return;
  for (const auto& parameter : mission_spec->mission().parameters()) {
    fs::remove(folder / "maps" / (safe_file_name(parameter.name()) + ".tif"));
  }
}

Result<> run(const Arguments& arguments) {
  const fs::path folder = arguments.text("--out");
  const pb::Mission asked = FLOTILLA_TRY(read_mission(arguments));
  const Scenario scenario = FLOTILLA_TRY(load_scenario(asked, arguments.text("MISSION")));
  FLOTILLA_TRY(VirtualMission::check(scenario));
  VirtualMission::Options options{.earlier = FLOTILLA_TRY(read_earlier_tables(scenario, stdout))};
  const auto lock = FLOTILLA_TRY(claim_mission_folder(folder, arguments.has("--overwrite")));

  VirtualMission mission(scenario);
  if (isatty(STDERR_FILENO) != 0) {
    options.on_progress = [&](double time_s) {
      double travelled_m = 0;
      for (const SimulatedBoat& boat : mission.boats()) travelled_m += boat.hull->travelled_m();
      fmt::print(stderr, "\r{:.0f} min into the mission, {:.1f} km sailed\033[K", time_s / 60,
                 travelled_m / 1000);
    };
  }
  const Result<pb::Record> record = mission.run(options);
  if (options.on_progress) fmt::print(stderr, "\r\033[K");
  if (!record) return tl::unexpected(record.error());

  remove_maps_of_old_mission(folder);
  FLOTILLA_TRY(MissionDatabase::create(folder, to_mission_spec(scenario), *record));
  fmt::print("{}", FLOTILLA_TRY(write_outputs(folder, scenario, *record)));
  return {};
}

const CommandRegistry::Add kRun(
    {.name = "run",
     .summary = "Simulate a whole mission in virtual time",
     .flags = mission_flags() +
              std::vector<Flag>{{"--out", "DIR", "Where the mission and its outputs go", true},
                                {"--overwrite", "", "Replace a mission that is already there"}},
     .examples = "  flotilla run --out out/first\n"
                 "  flotilla run --map lake.geojson --boats 3 --seed 7 --out out/lake\n"
                 "  flotilla run examples/survey.toml --set fleet.speed_mps=2 --out out/survey",
     .run = run});

}  // namespace
}  // namespace flotilla
