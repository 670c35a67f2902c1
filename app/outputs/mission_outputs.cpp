#include "app/outputs/mission_outputs.hpp"

#include <nlohmann/json.hpp>

#include "app/outputs/summary/link_use.hpp"
#include "app/outputs/summary/mission_summary.hpp"
#include "app/outputs/summary/site_score.hpp"
#include "app/outputs/summary/unreached.hpp"
#include "core/model/predict_map.hpp"
#include "core/model/unsampled_ponds.hpp"
#include "core/parallel.hpp"
#include "drivers/gis/write_map.hpp"
#include "drivers/storage/files.hpp"
#include "messages/convert/convert.hpp"
#include "messages/wire/validate.hpp"
#include "planners/planning_session.hpp"

namespace flotilla {
namespace {

namespace fs = std::filesystem;

ParameterMap map_of(const MissionResults& results, std::size_t parameter) {
  const WaterMap& water = results.scenario.water();
  ParameterMap map{
      predict_map(*results.models[parameter], water, results.time_s),
      {},
      {results.models[parameter]->summary(), results.screened.calibrations[parameter]}};
  // Covariates are evidence in a plot that has no reading.
  if (results.scenario.area().land().covariates.empty()) {
    const SampleColumns columns(results.models.size(), results.screened.samples);
    const auto ponds = unsampled_ponds(water, columns.inputs.positions, columns.values[parameter]);
    leave_empty(ponds, map.bands);
    if (!ponds.empty()) map.findings.left_empty = describe(ponds, water);
  }
  for (Raster& band : map.bands)
    band.unit = results.scenario.mission.parameters(static_cast<int>(parameter)).unit();
  if (!results.truth) return map;
  if (!results.truth->scored_sites().empty()) {
    map.score = site_score(*results.models[parameter], *results.truth, parameter, results.time_s);
    return map;
  }

  const auto cells = water.water_cells();
  const Grid grid = water.grid();
  std::vector<double> truth(cells.size());
  Prediction prediction{truth, truth};
  for (std::size_t i = 0; i < cells.size(); ++i) {
    prediction.mean[i] = map.bands[0].values[cells[i]];
    truth[i] = std::isnan(prediction.mean[i])
                   ? NAN
                   : results.truth->value(parameter, grid.centre(cells[i]), results.time_s);
    prediction.sd[i] = map.bands[1].values[cells[i]];
  }
  map.score = score(truth, prediction);
  return map;
}

std::string summary_json(const MissionResults& results, UnreachedWater unreached) {
  const pb::Mission& mission = results.scenario.mission;
  const std::optional<Approach> closest = closest_approach(results.tracks);
  const FleetLinkUse link(results.record);
  nlohmann::ordered_json summary = {
      {"samples", results.screened.samples.size()},
      {"boats", results.record.members_size()},
      {"planner", mission.planner().name()},
      {"model",
       mission_model(from_message(mission.planner()), from_message(mission.model()))->name},
      {"seed", mission.seed()},
      {"mission", results.scenario.id},
      {"stage", spelled(pb::Stage_Name(results.record.state().stage()))},
      {"duration_s", results.record.state().time_s()},
      {"map_time_s", results.time_s},
      {"range_m", mission.fleet().range_m()},
      {"travelled_m", travelled_m(results)},
      {"separation_m", mission.fleet().separation_m()},
      {"closest_approach_m", closest ? closest->distance_m : NAN},
      {"bytes_sent", std::llround(link.bytes)},
      {"bytes_per_boat_s", link.bytes_per_boat_s()},
      {"out_of_contact_s", link.out_of_contact_s},
      {"water_area_m2", results.scenario.water().area_m2()},
      {"unreached_share", unreached.share()},
      {"cell_m", mission.map().cell_m()},
      {"shore_margin_m", mission.map().shore_margin_m()},
      {"coordinates", results.scenario.water().spec().origin ? "WGS84" : "local metres"}};
  for (int i = 0; i < mission.parameters_size(); ++i) {
    auto& entry = summary["parameters"][mission.parameters(i).name()];
    entry = {{"unit", mission.parameters(i).unit()}};
    results.maps[i].findings.add_to(entry);
    if (const auto& score = results.maps[i].score) {
      entry.update({{"r2", score->r2}, {"rmse", score->rmse}, {"coverage_95", score->coverage}});
    }
  }
  return summary.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

}  // namespace

Result<> write_map(const fs::path& folder, const std::string& name, std::span<const Raster> bands,
                   std::optional<LonLat> origin) {
  fs::create_directories(folder / "maps");
  return write_geotiff(folder / "maps" / (safe_file_name(name) + ".tif"), bands, origin);
}

Result<std::string> write_outputs(const fs::path& folder, const Scenario& scenario,
                                  const pb::Record& record, const OutputOptions& options) {
  MissionResults results{scenario, record, 0, screen_samples(record, scenario), tracks_of(record)};
  results.last_sample_s = latest_time_s(results.screened.samples);
  results.time_s = options.time_s.value_or(results.last_sample_s);
  FLOTILLA_TRY(replace_file(folder / "samples.csv", samples_csv(results.screened, scenario)));
  FLOTILLA_TRY(replace_file(folder / "events.csv", events_csv(record)));
  FLOTILLA_TRY(replace_file(folder / "tracks.csv", tracks_csv(results.tracks, scenario)));
  FLOTILLA_TRY(replace_file(folder / "tracks.geojson", tracks_geojson(results.tracks, scenario)));

  results.models = FLOTILLA_TRY(fit_models(results.screened, scenario));
  if (!has_real_boat(record)) results.truth.emplace(scenario);
  fs::create_directories(folder / "maps");
  results.maps.resize(results.models.size());
  std::vector<Result<>> written(results.maps.size());
  parallel_for(results.maps.size(), 0, [&](std::size_t i) {
    results.maps[i] = map_of(results, i);
    written[i] = write_map(folder, scenario.mission.parameters(static_cast<int>(i)).name(),
                           results.maps[i].bands, scenario.water().spec().origin);
  });
  for (Result<>& outcome : written) FLOTILLA_TRY(std::move(outcome));
  const UnreachedWater unreached = unreached_water(results.tracks, scenario);
  FLOTILLA_TRY(replace_file(folder / "summary.json", summary_json(results, unreached)));

  Conclusions conclusions{summary_of(results, unreached)};
  for (const auto& [name, output] : OutputRegistry::all())
    FLOTILLA_TRY(output.write(results, folder, conclusions));
  std::vector<Score> scores;
  for (const ParameterMap& map : results.maps) {
    if (map.score) scores.push_back(*map.score);
  }
  if (options.conclude) options.conclude(scores, conclusions.summary);

  std::string text = conclusions.summary.text();
  text += fmt::format("Maps, samples and tracks are in {}\n", folder.string());
  for (const auto& [name, presentation] : Registry<Presentation>::all())
    text += FLOTILLA_TRY(presentation.write(results, folder, conclusions, options));
  return text;
}

}  // namespace flotilla
