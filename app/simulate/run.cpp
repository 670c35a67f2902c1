#include "app/simulate/run.hpp"

#include "app/config/earlier_samples.hpp"
#include "app/config/mission_folder.hpp"
#include "app/config/prepare_scenario.hpp"
#include "app/outputs/mission_outputs.hpp"
#include "app/outputs/summary/mission_summary.hpp"
#include "app/verdict/expectations.hpp"
#include "drivers/storage/files.hpp"
#include "drivers/storage/mission_database.hpp"
#include "sim/virtual_mission.hpp"

namespace flotilla::simulate {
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

Result<pb::Record> run_in_virtual_time(const Scenario& scenario, pb::Record earlier,
                                       const Request& request) {
  VirtualMission mission(scenario);
  VirtualMission::Options options{.earlier = std::move(earlier),
                                  .give_up = [&] { return request.stop.stop_requested(); }};
  if (request.on_progress) {
    options.on_progress = [&](double time_s) {
      double travelled_m = 0;
      for (const SimulatedBoat& boat : mission.boats()) travelled_m += boat.hull->travelled_m();
      request.on_progress(time_s, travelled_m);
    };
  }
  return mission.run(options);
}

}  // namespace

Result<Outcome> run(const Request& request) {
  OutputOptions outputs;
  const NoteSink note = [&](const std::string& lines) {
    outputs.notes += lines;
    request.note(lines);
  };
  Outcome outcome{FLOTILLA_TRY(load_scenario(request.mission, request.mission_file, note))};
  const Scenario& scenario = outcome.scenario;
  FLOTILLA_TRY(VirtualMission::check(scenario));
  pb::Record earlier = FLOTILLA_TRY(read_earlier_tables(scenario, note));
  std::shared_ptr<void> lock;
  if (request.folder) lock = FLOTILLA_TRY(claim_mission_folder(*request.folder, request.overwrite));

  outcome.record = FLOTILLA_TRY(run_in_virtual_time(scenario, std::move(earlier), request));
  if (!request.folder) return outcome;
  remove_maps_of_old_mission(*request.folder);
  FLOTILLA_TRY(MissionDatabase::create(*request.folder, to_mission_spec(scenario), outcome.record));
  outputs.conclude = [&](std::span<const Score> scores, Summary& summary) {
    outcome.verdict = check_expectations(scenario, outcome.record, scores);
    add_verdict(outcome.verdict, summary);
  };
  outcome.summary = FLOTILLA_TRY(write_outputs(*request.folder, scenario, outcome.record, outputs));
  return outcome;
}

}  // namespace flotilla::simulate
