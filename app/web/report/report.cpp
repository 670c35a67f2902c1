#include "app/web/report.hpp"

#include <algorithm>
#include <cmath>

#include "app/outputs/summary/mission_summary.hpp"
#include "app/outputs/text/quantities.hpp"
#include "app/web/data/page_json.hpp"
#include "app/web/page.hpp"
#include "app/web/report/findings.hpp"
#include "app/web/report/mission_frames.hpp"
#include "drivers/storage/files.hpp"
#include "messages/convert/convert.hpp"

namespace flotilla {
namespace web {
namespace {

namespace fs = std::filesystem;

/// Returns a line for each overlay that is left out.
Result<std::string> write_report(Setting setting, const Findings& findings,
                                 const pb::Record& record, const MissionFrames& frames,
                                 std::span<const std::string> flags, const fs::path& file) {
  setting.overlays = read_overlays(file.parent_path(), setting.origin, setting.parameters);
  setting.findings_json = findings_json(findings);
  const std::string json = fmt::format(
      R"({{"setting":{},"history":{},"maps":{},"exported":{},"end_s":{}}})", setting_json(setting),
      history_json(record), maps_json(frames.replay, flags),
      frames.exported ? maps_json({&*frames.exported, 1}, {}) : "null", record.state().time_s());
  FLOTILLA_TRY(replace_file(file, page_html(json)));
  std::string problems;
  for (const std::string& problem : setting.overlays.problems) problems += problem + "\n";
  return problems;
}

/// Empty unless the mission is scored at sites, where the page has no truth to score it by.
std::vector<std::vector<Fact>> site_scores(const MissionResults& results) {
  const std::string sites = scored_sites_text(results);
  std::vector<std::vector<Fact>> scores;
  for (std::size_t i = 0; !sites.empty() && i < results.maps.size(); ++i) {
    const Score score = results.maps[i].score.value_or(Score{NAN, NAN, NAN});
    const std::string& unit = results.scenario.mission.parameters(static_cast<int>(i)).unit();
    scores.push_back({{"Error at " + sites, with_unit(rounded(score.rmse, 2), unit)},
                      {"R² there", r2_text(score.r2)}});
  }
  return scores;
}

Result<std::string> write_mission_report(const MissionResults& results, const fs::path& folder,
                                         const Conclusions& conclusions,
                                         const OutputOptions& options) {
  Findings findings{conclusions.summary, site_scores(results), results.time_s,
                    outages_of(results.scenario.mission, results.record)};
  findings.summary.say(options.notes);
  const fs::path file = folder / "report.html";
  const std::string problems = FLOTILLA_TRY(
      write_report(setting_of(results.scenario), findings, results.record,
                   FLOTILLA_TRY(frames_of(results, conclusions)), results.screened.flags, file));
  return fmt::format("{}The report is {}\n", problems, file.string());
}

const Registry<Presentation>::Add kReport({.name = "report", .write = write_mission_report});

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
  FLOTILLA_TRY(web::write_report(web::setting_of(report), {report.summary, report.scores}, record,
                                 {{std::move(frame)}}, {}, file));
  return {};
}

Result<> write_failure_report(const Scenario& scenario, const pb::Record& record,
                              const MissionFailure& failure, const std::filesystem::path& file) {
  const ScreenedSamples screened = screen_samples(record, scenario);
  const Field field(scenario);
  std::vector<web::Frame> frames =
      FLOTILLA_TRY(web::replay_frames(scenario, screened.samples, &field));
  frames.push_back(FLOTILLA_TRY(web::FrameMaker::open(scenario))
                       .make(screened.samples, web::sharp_grid(scenario), &field));
  web::Setting setting = web::setting_of(scenario);
  setting.headline = failure.headline;
  web::Findings findings{.summary = failure.summary,
                         .outages = web::outages_of(scenario.mission, record),
                         .failed_at_s = failure.time_s};
  findings.summary.say(
      "The replay has only the faults that the failure needs, so its figures may differ from "
      "these.");
  FLOTILLA_TRY(web::write_report(std::move(setting), findings, record, {std::move(frames)},
                                 screened.flags, file));
  return {};
}

Result<> write_summary_report(const std::string& title, const Summary& summary,
                              const std::filesystem::path& file) {
  return replace_file(file, web::page_html(web::document_json(title, summary)));
}

}  // namespace flotilla
