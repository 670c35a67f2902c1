#include "app/web/report.hpp"

#include <algorithm>
#include <cmath>

#include "app/outputs/mission_outputs.hpp"
#include "app/web/data/page_json.hpp"
#include "app/web/page.hpp"
#include "drivers/storage/files.hpp"
#include "messages/convert.hpp"

namespace flotilla {
namespace web {
namespace {

namespace fs = std::filesystem;

/// Returns a line for each overlay that is left out.
Result<std::string> write_report(Setting setting, const pb::Record& record,
                                 std::span<const Frame> frames, std::span<const std::string> flags,
                                 const fs::path& file) {
  setting.overlays = read_overlays(file.parent_path(), setting.origin);
  const std::string json =
      fmt::format(R"({{"setting":{},"history":{},"maps":{},"end_s":{}}})", setting_json(setting),
                  history_json(record), maps_json(frames, flags), record.state().time_s());
  FLOTILLA_TRY(replace_file(file, page_html(json)));
  std::string problems;
  for (const std::string& problem : setting.overlays.problems) problems += problem + "\n";
  return problems;
}

std::shared_ptr<const CoarseGrid> sharp_grid(const Scenario& scenario) {
  return coarsen(scenario.water().grid(), scenario.water().water_cells(),
                 sharp_cells(scenario.mission.parameters_size()));
}

/// Taken from the mission's own maps and scores, so that the report agrees with them.
Frame last_frame(const MissionResults& results, const Field* field) {
  Frame frame{0, results.screened.samples.size(), sharp_grid(results.scenario)};
  for (const Sample& sample : results.screened.samples)
    frame.time_s = std::max(frame.time_s, sample.time_s);
  for (std::size_t i = 0; i < results.maps.size(); ++i) {
    const ParameterMap& map = results.maps[i];
    Layers layers = layers_of(*frame.grid, results.models[i]->summary().readings,
                              {frame.grid->pick(map.bands[0]), frame.grid->pick(map.bands[1])},
                              truth_on(*frame.grid, field, i, results.time_s));
    if (layers.score) layers.score = map.score;
    frame.parameters.push_back(std::move(layers));
  }
  return frame;
}

Result<std::string> write_mission_report(const MissionResults& results, const fs::path& folder) {
  const Field* field = results.truth && is_simulated(results.record) ? &*results.truth : nullptr;
  std::vector<Frame> frames =
      FLOTILLA_TRY(replay_frames(results.scenario, results.screened.samples, field));
  frames.push_back(last_frame(results, field));
  Setting setting = setting_of(results.scenario);
  if (results.time_s != frames.back().time_s)
    setting.facts.push_back({"Final maps", fmt::format("for mission time {:g} s", results.time_s)});
  const fs::path file = folder / "report.html";
  const std::string problems = FLOTILLA_TRY(
      write_report(std::move(setting), results.record, frames, results.screened.flags, file));
  return fmt::format("{}The report is {}\n", problems, file.string());
}

// Outputs run in order of name, and this one draws the overlays that the others write.
const OutputRegistry::Add kReport({.name = "~report", .write = write_mission_report});

/// A long log is thinned evenly: the page could not draw it all, and it takes much memory.
pb::Record record_of(std::span<const Sample> samples) {
  constexpr std::size_t kMaxSamples = 100'000;
  const std::size_t stride = (samples.size() + kMaxSamples - 1) / kMaxSamples;
  pb::Record record;
  for (std::size_t i = 0; i < samples.size(); i += stride) {
    const Sample& sample = samples[i];
    pb::StoredEntry& stored = *record.add_entries();
    stored.set_boat(sample.source);
    pb::Entry& entry = *stored.mutable_entry();
    *entry.mutable_position() = to_message(sample.position);
    entry.mutable_sample()->mutable_values()->Add(sample.values.begin(), sample.values.end());
  }
  return record;
}

/// Over the cells that any parameter has a value for. Null if there are no maps.
std::shared_ptr<const CoarseGrid> grid_of(const std::vector<MappedParameter>& parameters) {
  std::vector<const Raster*> means;
  for (const MappedParameter& parameter : parameters) {
    if (!parameter.bands.empty()) means.push_back(parameter.bands.data());
  }
  if (means.empty()) return nullptr;
  std::vector<std::uint32_t> cells;
  for (std::uint32_t cell = 0; cell < means[0]->values.size(); ++cell) {
    const auto is_mapped = [cell](const Raster* mean) { return std::isfinite(mean->values[cell]); };
    if (std::ranges::any_of(means, is_mapped)) cells.push_back(cell);
  }
  return coarsen(means[0]->grid, cells, 3 * sharp_cells(parameters.size()));
}

Box bounds_of_map(const MapReport& report, const CoarseGrid* grid) {
  Polygon all{grid != nullptr ? grid->places : Path{}};
  for (const Polygon& polygon : report.water)
    all.outer.insert(all.outer.end(), polygon.outer.begin(), polygon.outer.end());
  if (report.water.empty()) {
    for (const Sample& sample : report.samples) all.outer.push_back(sample.position);
  }
  const Box box = all.outer.empty() ? Box{} : bounds_of({&all, 1});
  return {box.min - Point{1, 1}, box.max + Point{1, 1}};
}

}  // namespace
}  // namespace web

Result<> write_map_report(const MapReport& report, const std::filesystem::path& file) {
  const pb::Record record = web::record_of(report.samples);
  web::Frame frame{0, static_cast<std::size_t>(record.entries_size()),
                   web::grid_of(report.parameters)};
  for (std::size_t i = 0; i < report.parameters.size(); ++i) {
    const std::size_t readings = std::ranges::count_if(
        report.samples, [i](const Sample& sample) { return std::isfinite(sample.values[i]); });
    web::Layers& layers = frame.parameters.emplace_back(web::Layers{readings});
    if (const auto bands = report.parameters[i].bands; !bands.empty()) {
      const web::CoarseGrid& grid = *frame.grid;
      layers = web::layers_of(grid, readings, {grid.pick(bands[0]), grid.pick(bands[1])}, {});
    }
  }
  web::Setting setting{.title = report.title,
                       .bounds = web::bounds_of_map(report, frame.grid.get()),
                       .water = report.water,
                       .origin = report.origin,
                       .parameters = report.parameters,
                       .facts = report.facts};
  FLOTILLA_TRY(web::write_report(std::move(setting), record, {&frame, 1}, {}, file));
  return {};
}

Result<> write_failure_report(const Scenario& scenario, const pb::Record& record,
                              const std::string& headline, const std::filesystem::path& file) {
  const ScreenedSamples screened = screen_samples(record, scenario);
  const Field field(scenario);
  std::vector<web::Frame> frames =
      FLOTILLA_TRY(web::replay_frames(scenario, screened.samples, &field));
  frames.push_back(FLOTILLA_TRY(web::FrameMaker::open(scenario))
                       .make(screened.samples, web::sharp_grid(scenario), &field));
  web::Setting setting = web::setting_of(scenario);
  setting.headline = headline;
  FLOTILLA_TRY(web::write_report(std::move(setting), record, frames, screened.flags, file));
  return {};
}

}  // namespace flotilla
