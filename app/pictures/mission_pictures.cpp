// `export --pictures`: each map of a mission, and each parameter's error against distance.

#include <algorithm>
#include <cmath>

#include "app/outputs/text/quantities.hpp"
#include "app/pictures/line_plot.hpp"
#include "app/pictures/map_picture.hpp"
#include "app/pictures/svg.hpp"
#include "app/web/report/mission_frames.hpp"
#include "messages/convert/convert.hpp"

namespace flotilla::pictures {
namespace {

namespace fs = std::filesystem;

/// Up to the maps' time or, for the final maps, all the way home.
std::vector<Path> tracks_shown(const MissionResults& results) {
  std::vector<Path> paths;
  for (const Track& track : results.tracks) {
    Path& path = paths.emplace_back();
    for (const pb::Entry* point : track.points) {
      if (point->time_s() <= results.time_s || results.time_s >= results.last_sample_s)
        path.push_back(from_message(point->position()));
    }
  }
  return paths;
}

std::vector<MapLayer> mission_layers(const MissionResults& results, const Conclusions& conclusions,
                                     std::size_t parameter) {
  const auto& [mean, sd] = results.maps[parameter].bands;
  const auto derived = [&mean = mean](const auto& value_at) {
    Raster raster = mean;
    for (std::size_t cell = 0; cell < raster.values.size(); ++cell) {
      if (!std::isnan(raster.values[cell]))
        raster.values[cell] = static_cast<float>(value_at(cell));
    }
    return raster;
  };
  std::optional<Raster> truth;
  if (const Field* field = web::shown_truth(results);
      field != nullptr && field->scored_sites().empty()) {
    truth = derived([&, &grid = mean.grid](std::size_t cell) {
      return field->value(parameter, grid.centre(cell), results.time_s);
    });
  }
  std::vector<MapLayer> layers = layers_of(parameter, results.maps[parameter].bands, truth);
  if (const auto& probability = conclusions.probability;
      probability && probability->parameter == parameter) {
    const Raster raster = derived([&, &mean = mean, &sd = sd](std::size_t cell) {
      return probability->at(mean.values[cell], sd.values[cell]);
    });
    layers.push_back(
        {parameter, "probability", probability->title, raster, {magma(), 0, 1}, false});
  }
  return layers;
}

LinePlot error_plot(const MissionResults& results, std::span<const web::Frame> frames,
                    const web::Setting& setting, std::size_t parameter) {
  Series error{"Root-mean-square error"};
  Series uncertainty{"Mean uncertainty"};
  for (const web::Frame& frame : frames) {
    const web::Layers& layers = frame.parameters[parameter];
    if (!(layers.mean_sd > 0)) continue;
    double travelled_km = 0;
    for (const Track& track : results.tracks) travelled_km += sailed_m(track, frame.time_s) / 1000;
    uncertainty.steps.push_back({travelled_km, layers.mean_sd});
    if (layers.score) error.steps.push_back({travelled_km, layers.score->rmse});
  }
  const std::string& name = setting.parameters[parameter].name;
  const std::string unit = unit_text(setting.parameters[parameter].unit);
  LinePlot plot{.title = fmt::format("{}: {} against distance", name,
                                     error.steps.empty() ? "Uncertainty" : "Error"),
                .subtitle = setting.title,
                .x_label = "Distance travelled by the fleet (km)",
                .y_label = unit.empty() ? name : fmt::format("{} ({})", name, unit)};
  if (!error.steps.empty()) plot.series.push_back(error);
  plot.series.push_back(uncertainty);
  return plot;
}

Result<std::string> write(const MissionResults& results, const fs::path& folder,
                          const Conclusions& conclusions, const OutputOptions& options) {
  if (!options.pictures.any()) return "";
  std::vector<Sample> samples = results.screened.samples;
  std::erase_if(samples, [&](const Sample& sample) { return sample.time_s > results.time_s; });
  MapScene scene{web::setting_of(results.scenario), "", results.time_s, samples,
                 tracks_shown(results)};
  web::Setting& setting = scene.setting;
  setting.overlays = web::read_overlays(folder, setting.origin, setting.parameters);
  const web::MissionFrames frames = FLOTILLA_TRY(web::frames_of(results, conclusions));
  const std::string suffix = options.time_s ? fmt::format("-{:g}s", *options.time_s) : "";
  for (std::size_t i = 0; i < results.maps.size(); ++i) {
    const std::size_t readings = results.models[i]->summary().readings;
    if (readings == 0) continue;
    scene.caption = fmt::format("{} · mission time {} · mapped from {}", setting.title,
                                clock_text(results.time_s), counted(readings, "reading"));
    FLOTILLA_TRY(save_maps(scene, mission_layers(results, conclusions, i), pictures_in(folder),
                           suffix, options.pictures));
    FLOTILLA_TRY(save(to_svg(error_plot(results, frames.replay, setting, i)), pictures_in(folder),
                      setting.parameters[i].name + "-against-distance", options.pictures));
  }
  if (!fs::exists(pictures_in(folder))) return "There is no map to make a picture of.\n";
  return fmt::format("The pictures are in {}\n", pictures_in(folder).string());
}

const Registry<Presentation>::Add kAdded({.name = "pictures", .write = write});

}  // namespace
}  // namespace flotilla::pictures
