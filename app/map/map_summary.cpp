#include "app/map/map_summary.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "app/outputs/summary/raster_statistics.hpp"
#include "app/outputs/text/quantities.hpp"
#include "drivers/table/time/times.hpp"

namespace flotilla::mapping {
namespace {

/// The first few lines for each reason, where reasons that begin alike count as one. Rows that were
/// left out come before those that lost only a value.
std::string skipped_text(std::span<const SkippedRow> skipped) {
  constexpr std::size_t kMostListed = 15;
  const std::size_t shown_of_a_kind = skipped.size() > kMostListed ? 2 : kMostListed;
  std::map<std::pair<bool, std::string>, std::vector<const SkippedRow*>> kinds;
  for (const SkippedRow& row : skipped)
    kinds[{row.partly, row.reason.substr(0, row.reason.find_first_of("0123456789"))}].push_back(
        &row);
  std::string text;
  std::size_t listed = 0;
  std::size_t unlisted = skipped.size();
  for (const auto& [kind, rows] : kinds) {
    if (listed >= kMostListed) break;
    const std::size_t shown = std::min(rows.size(), shown_of_a_kind);
    for (const SkippedRow* row : std::span(rows).first(shown)) {
      text += fmt::format("  line {}: {}{}\n", row->line, row->reason,
                          row->partly ? "; its other values are used" : "");
    }
    if (shown < rows.size()) text += fmt::format("  and {} more like that\n", rows.size() - shown);
    listed += shown;
    unlisted -= rows.size();
  }
  if (unlisted > 0) text += fmt::format("  and {} more, in rows_skipped.csv\n", unlisted);
  return text;
}

RasterStatistics band_of(const MappedValue& value, std::size_t band) {
  return value.bands ? RasterStatistics(value.bands->at(band)) : RasterStatistics();
}

std::string answer(const MappedValue& value) {
  const RasterStatistics map = band_of(value, 0);
  const std::string opening = value.bands
                                  ? fmt::format("{} ranges from {} to {} over the map", value.name,
                                                rounded(map.lowest), rounded(map.highest))
                                  : fmt::format("{} was fitted to {}", value.name,
                                                counted(value.findings.model.readings, "reading"));
  if (!value.validation) return opening + "; it was not cross-validated, so its error is unknown.";
  const Score& score = value.validation->score;
  if (std::isnan(score.r2)) return opening + "; every reading is the same.";
  return fmt::format(
      "{}, and readings held out of the fit are missed by {} (RMSE; R² {}; coverage {}).", opening,
      rounded(score.rmse), r2_text(score.r2), percent_text(score.coverage));
}

void warn_of_poor_scores(const MappedValue& value, Summary& summary) {
  constexpr double kLeastUsefulR2 = 0.1;
  constexpr double kMostErrorPerSd = 2;
  constexpr double kLeastCoverage = 0.85;
  if (!value.validation || std::isnan(value.validation->score.r2)) return;
  const Score& score = value.validation->score;
  if (score.r2 < kLeastUsefulR2)
    summary.warn(value.name + ": the map tells little more than the average does.");
  if (const double sd = band_of(value, 1).mean; sd > 0 && score.rmse > kMostErrorPerSd * sd) {
    summary.warn(fmt::format(
        "{}: the held-out error is {} times the map's mean uncertainty, which leaves out the "
        "sensor's noise and trusts the model. Go by the held-out error.",
        value.name, rounded(score.rmse / sd, 2)));
  }
  if (score.coverage < kLeastCoverage) {
    summary.warn(fmt::format("{}: the 95% intervals hold only {} of the held-out readings.",
                             value.name, percent_text(score.coverage)));
  }
}

Summary::Row row_of(const MappedValue& value) {
  const RasterStatistics map = band_of(value, 0);
  Summary::Row row{value.name,           std::to_string(value.findings.model.readings),
                   rounded(map.lowest),  rounded(map.mean),
                   rounded(map.highest), rounded(band_of(value, 1).mean, 2)};
  if (const auto& cv = value.validation) {
    row.insert(row.end(),
               {rounded(cv->score.rmse), r2_text(cv->score.r2), percent_text(cv->score.coverage),
                fmt::format("{} x {} {}", cv->folds, cv->repeats,
                            cv->blocks ? "blocks along the track" : "random")});
  }
  return row;
}

}  // namespace

Summary reading_summary(const MapRequest& request, const Survey& survey) {
  Summary summary;
  const auto account = [&](const std::filesystem::path& file, std::size_t total,
                           const SampleRows& rows) {
    summary.say(fmt::format("{}: {} rows used, {} skipped", file.filename().string(),
                            rows.rows.size(), total - rows.rows.size()));
    for (const std::string& note : rows.notes) summary.say("  " + note);
    summary.say(skipped_text(rows.skipped));
  };
  account(request.samples.path, survey.rows_read, survey.samples);
  if (survey.points) account(request.predict, survey.points->table.size(), survey.points->rows);
  if (survey.grid) account(request.grid, survey.grid->table.size(), survey.grid->rows);
  return summary;
}

Summary summary_of(const MapResult& result) {
  const auto& [survey, values] = result;
  Summary summary;
  summary.say(answer(values[0]));
  Summary::Rows rows{{"value", "readings", "lowest", "mean", "highest", "uncertainty",
                      "held-out RMSE", "R²", "coverage", "folds"}};
  for (const MappedValue& value : values) {
    warn_of_poor_scores(value, summary);
    rows.push_back(row_of(value));
  }
  summary.table(std::move(rows));
  for (const MappedValue& value : values) value.findings.add_to(summary, value.name);
  if (survey.time_s)
    summary.say(fmt::format("The maps are for {}.", table::time_text(*survey.time_s)));
  if (survey.depth) summary.say(fmt::format("The maps are for a depth of {}.", *survey.depth));
  if (!values[0].bands)
    summary.say("There are no maps, since the covariates have no --grid or --raster.");
  if (!survey.frame.origin)
    summary.say("There is no georeference, so positions are local metres, not lon and lat.");
  return summary;
}

}  // namespace flotilla::mapping
