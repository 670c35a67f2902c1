#include "app/map/map_outputs.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "app/outputs/mission_outputs.hpp"
#include "app/outputs/text/csv.hpp"
#include "app/web/report.hpp"
#include "drivers/storage/files.hpp"
#include "drivers/table/cells.hpp"
#include "drivers/table/time/times.hpp"

namespace flotilla::mapping {
namespace {

namespace fs = std::filesystem;

constexpr const char* kUsedFile = "rows_used.csv";
constexpr const char* kSkippedFile = "rows_skipped.csv";
constexpr const char* kPredictionsFile = "predictions.csv";

/// The first few lines for each reason, where reasons that begin alike count as one.
std::string skipped_text(std::span<const SkippedRow> skipped) {
  constexpr int kShownOfAKind = 3;
  constexpr std::size_t kMostShown = 15;
  std::map<std::string, int> seen;
  std::string text;
  std::size_t shown = 0;
  for (const SkippedRow& row : skipped) {
    const std::string kind = row.reason.substr(0, row.reason.find_first_of("0123456789"));
    if (++seen[kind] > kShownOfAKind && skipped.size() > kMostShown) continue;
    text += fmt::format("  line {}: {}{}\n", row.line, row.reason,
                        row.partly ? "; its other values are used" : "");
    if (++shown == kMostShown) break;
  }
  if (shown < skipped.size()) text += fmt::format("  and {} more\n", skipped.size() - shown);
  return text;
}

std::string skipped_csv(const MapRequest& request, const Survey& survey) {
  std::string text = "file,line,skipped,reason\n";
  const auto add = [&](const fs::path& file, const SampleRows& rows) {
    for (const SkippedRow& row : rows.skipped) {
      text += fmt::format("{},{},{},{}\n", csv_text(file.filename().string()), row.line,
                          row.partly ? "value" : "row", csv_text(row.reason));
    }
  };
  add(request.samples.path, survey.samples);
  if (survey.points) add(request.predict, survey.points->rows);
  if (survey.grid) add(request.grid, survey.grid->rows);
  return text;
}

std::string used_csv(const Survey& survey, std::span<const MappedValue> values) {
  std::string text = survey.frame.origin ? "line,lon,lat" : "line,x_m,y_m";
  if (survey.time_s) text += ",time_s";
  for (const MappedValue& value : values)
    text += fmt::format(",{},{}", csv_text(value.name), csv_text(value.name + "_held_out"));
  const int decimals = survey.frame.origin ? 8 : 3;
  for (std::size_t i = 0; i < survey.samples.rows.size(); ++i) {
    const SampleRows::Row& row = survey.samples.rows[i];
    const Point place = survey.frame.outside(row.sample.position);
    text += fmt::format("\n{},{:.{}f},{:.{}f}", row.line, place.x, decimals, place.y, decimals);
    if (survey.time_s) text += "," + csv_number(row.sample.time_s);
    for (std::size_t k = 0; k < values.size(); ++k) {
      text +=
          fmt::format(",{},{}", csv_number(row.sample.values[k]),
                      csv_number(values[k].validation ? values[k].validation->held_out[i] : NAN));
    }
  }
  return text + "\n";
}

/// A negative coordinate begins as a formula does, and must stay a number.
std::string echoed(std::string_view cell) {
  if (parse_number(cell)) return std::string(cell);
  const std::optional<double> with_comma = table::number_in(cell, ',');
  if (with_comma && !table::number_in(cell, '.')) return csv_number(*with_comma);
  return csv_text(cell);
}

std::string predictions_csv(const PointTable& points, std::span<const MappedValue> values) {
  std::string text;
  for (const std::string& name : points.table.names()) text += csv_text(name) + ",";
  for (const MappedValue& value : values)
    text += fmt::format("{},{},", csv_text(value.name + "_mean"), csv_text(value.name + "_sd"));
  text.back() = '\n';
  for (std::size_t row = 0, next = 0; row < points.table.size(); ++row) {
    for (std::size_t column = 0; column < points.table.names().size(); ++column)
      text += echoed(points.table.cell(row, column)) + ",";
    const bool usable = next < points.rows.rows.size() && points.rows.rows[next].index == row;
    for (const MappedValue& value : values) {
      text += usable ? fmt::format("{},{},", csv_number(value.at_points.mean[next]),
                                   csv_number(value.at_points.sd[next]))
                     : ",,";
    }
    text.back() = '\n';
    if (usable) ++next;
  }
  return text;
}

std::string summary_json(const MapRequest& request, const Survey& survey,
                         std::span<const MappedValue> values) {
  nlohmann::ordered_json summary = {{"samples", survey.samples.rows.size()},
                                    {"rows_skipped", survey.rows_read - survey.samples.rows.size()},
                                    {"boats", 0},
                                    {"planner", nullptr},
                                    {"seed", request.validation.seed},
                                    {"model", request.model.name},
                                    {"covariates", survey.samples.covariate_names},
                                    {"area_m2", survey.area->area_m2()},
                                    {"cell_m", survey.area->spec().cell_m},
                                    {"coordinates", survey.frame.origin ? "WGS84" : "local metres"},
                                    {"notes", survey.samples.notes}};
  if (survey.time_s) summary["map_time_s"] = *survey.time_s;
  if (survey.depth) summary["map_depth"] = *survey.depth;
  for (const MappedValue& value : values) {
    auto& entry = summary["parameters"][value.name];
    value.findings.add_to(entry);
    entry["cv_r2"] = nullptr;
    if (value.bands) entry["map"] = fmt::format("maps/{}.tif", safe_file_name(value.name));
    if (const auto& cv = value.validation) {
      entry.update({{"cv_r2", cv->score.r2},
                    {"cv_rmse", cv->score.rmse},
                    {"cv_coverage_95", cv->score.coverage},
                    {"cv_folds", cv->folds},
                    {"cv_repeats", cv->repeats},
                    {"cv_kind", cv->blocks ? "blocks" : "random"}});
      for (const auto& [key, spread] : {std::pair<std::string, Spread>{"cv_fold_r2", cv->held.r2},
                                        {"cv_fold_mae", cv->held.mae},
                                        {"cv_training_r2", cv->training.r2},
                                        {"cv_training_mae", cv->training.mae}}) {
        entry.update({{key + "_mean", spread.mean}, {key + "_sd", spread.sd}});
      }
    }
  }
  return summary.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

std::string validation_text(const MappedValue& value) {
  const auto& cv = value.validation;
  if (!cv) return "not cross-validated";
  if (std::isnan(cv->score.r2)) return "every reading is the same";
  constexpr double kLeastUsefulR2 = 0.1;
  return fmt::format(
      "R² {:.3f}   coverage {:.0f}%   RMSE {:.3g}   ({} x {} {}){}", cv->score.r2,
      100 * cv->score.coverage, cv->score.rmse, cv->folds, cv->repeats,
      cv->blocks ? "folds, in blocks along the track" : "random folds",
      cv->score.r2 < kLeastUsefulR2 ? "; the map tells little more than the average does" : "");
}

Result<> write_report(const MapRequest& request, const Survey& survey,
                      std::span<const MappedValue> values) {
  std::vector<Sample> samples;
  samples.reserve(survey.samples.rows.size());
  for (const SampleRows::Row& row : survey.samples.rows) samples.push_back(row.sample);
  MapReport report{request.samples.path.filename().string(),
                   survey.area->spec().water,
                   survey.frame.origin,
                   samples,
                   {},
                   {{"Rows used", fmt::format("{} of {}", samples.size(), survey.rows_read)}}};
  if (survey.time_s) report.facts.push_back({"Time", table::time_text(*survey.time_s)});
  if (survey.depth) report.facts.push_back({"Depth", fmt::format("{}", *survey.depth)});
  for (const MappedValue& value : values) {
    report.parameters.push_back({value.name, ""});
    if (value.bands) report.parameters.back().bands = *value.bands;
    report.facts.push_back({value.name, validation_text(value)});
    for (std::string& line : value.findings.lines())
      report.facts.push_back({value.name, std::move(line)});
  }
  for (const std::string& note : survey.samples.notes) report.facts.push_back({"Note", note});
  return write_map_report(report, request.out / "report.html");
}

std::string closing_text(const MapRequest& request, const Survey& survey,
                         std::span<const MappedValue> values) {
  std::string text;
  for (const MappedValue& value : values) {
    text +=
        fmt::format("  {:<20} {:>6} readings   {}\n{}", value.name, value.findings.model.readings,
                    validation_text(value), value.findings.text());
  }
  if (survey.time_s)
    text += fmt::format("The maps are for {}.\n", table::time_text(*survey.time_s));
  if (survey.depth) text += fmt::format("The maps are for a depth of {}.\n", *survey.depth);
  if (!values[0].bands)
    text += "There are no maps, since the covariates have no --grid or --raster.\n";
  if (!survey.frame.origin)
    text += "There is no georeference, so positions are local metres, not lon and lat.\n";
  return text + fmt::format("The results are in {}\n", request.out.string());
}

}  // namespace

Result<> check_output_folder(const MapRequest& request) {
  std::error_code ignored;
  const std::string out = request.out.string();
  if (out.empty() ||
      (fs::exists(request.out, ignored) && !fs::is_directory(request.out, ignored))) {
    return invalid("--out '{}' is not a folder", out);
  }
  if (fs::exists(request.out / "mission.db", ignored)) {
    return invalid("--out {} holds a mission, whose maps this would replace; choose another folder",
                   out);
  }
  for (const fs::path& input :
       {request.samples.path, request.samples.track, request.predict, request.grid}) {
    for (const char* name : {kUsedFile, kSkippedFile, kPredictionsFile}) {
      if (fs::equivalent(input, request.out / name, ignored)) {
        return invalid("{} would be written over; choose another --out", input.string());
      }
    }
  }
  return {};
}

std::string reading_text(const MapRequest& request, const Survey& survey) {
  const auto account = [](const fs::path& file, std::size_t total, const SampleRows& rows) {
    std::string text = fmt::format("{}: {} rows used, {} skipped\n", file.filename().string(),
                                   rows.rows.size(), total - rows.rows.size());
    for (const std::string& note : rows.notes) text += fmt::format("  {}\n", note);
    return text + skipped_text(rows.skipped);
  };
  std::string text = account(request.samples.path, survey.rows_read, survey.samples);
  if (survey.points)
    text += account(request.predict, survey.points->table.size(), survey.points->rows);
  if (survey.grid) text += account(request.grid, survey.grid->table.size(), survey.grid->rows);
  return text;
}

Result<std::string> write_map_outputs(const MapRequest& request, const MapResult& result) {
  const auto& [survey, values] = result;
  const auto lock = FLOTILLA_TRY(lock_folder(request.out));
  for (const MappedValue& value : values) {
    if (!value.bands) continue;
    std::array<Raster, 2> bands = *value.bands;
    for (Raster& band : bands) band.grid.north_west = band.grid.north_west + survey.frame.offset;
    FLOTILLA_TRY(write_map(request.out, value.name, bands, survey.frame.origin));
  }
  if (survey.points)
    FLOTILLA_TRY(
        replace_file(request.out / kPredictionsFile, predictions_csv(*survey.points, values)));
  FLOTILLA_TRY(replace_file(request.out / kUsedFile, used_csv(survey, values)));
  FLOTILLA_TRY(replace_file(request.out / kSkippedFile, skipped_csv(request, survey)));
  FLOTILLA_TRY(replace_file(request.out / "summary.json", summary_json(request, survey, values)));
  FLOTILLA_TRY(write_report(request, survey, values));
  return closing_text(request, survey, values);
}

}  // namespace flotilla::mapping
