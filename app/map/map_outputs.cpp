#include "app/map/map_outputs.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "app/map/map_summary.hpp"
#include "app/outputs/mission_outputs.hpp"
#include "app/outputs/text/csv.hpp"
#include "app/outputs/text/quantities.hpp"
#include "app/pictures/map_picture.hpp"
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

std::vector<Fact> held_out_scores(const MappedValue& value) {
  if (!value.validation) return {};
  const Score& score = value.validation->score;
  return {{"Held-out error (RMSE)", rounded(score.rmse)},
          {"Held-out R²", r2_text(score.r2)},
          {"Coverage of 95% intervals", percent_text(score.coverage)}};
}

/// The maps, the report and any pictures, all in the table's own metres if it has no georeference.
/// Returns a line on the pictures.
Result<std::string> write_maps(const MapRequest& request, const MapResult& result, Summary summary,
                               const PictureFormats& formats) {
  const Survey& survey = result.survey;
  const auto shift = [offset = survey.frame.offset](Point& place) { place = place + offset; };
  std::vector<Sample> samples;
  samples.reserve(survey.samples.rows.size());
  for (const SampleRows::Row& row : survey.samples.rows)
    shift(samples.emplace_back(row.sample).position);
  std::vector<Polygon> area = survey.area->spec().water;
  for (Polygon& polygon : area) {
    std::ranges::for_each(polygon.outer, shift);
    for (Path& hole : polygon.holes) std::ranges::for_each(hole, shift);
  }
  summary.append(reading_summary(request, survey));
  MapReport report{request.samples.path.filename().string(),
                   area,
                   survey.frame.origin,
                   samples,
                   {},
                   {{"Rows used", fmt::format("{} of {}", samples.size(), survey.rows_read)}},
                   std::move(summary)};
  if (survey.time_s) report.facts.push_back({"Time", table::time_text(*survey.time_s)});
  if (survey.depth) report.facts.push_back({"Depth", fmt::format("{}", *survey.depth)});
  std::vector<std::array<Raster, 2>> maps(result.values.size());
  for (std::size_t i = 0; i < maps.size(); ++i) {
    const MappedValue& value = result.values[i];
    report.parameters.push_back({value.name, ""});
    report.scores.push_back(held_out_scores(value));
    if (!value.bands) continue;
    maps[i] = *value.bands;
    for (Raster& band : maps[i]) shift(band.grid.north_west);
    report.parameters.back().bands = maps[i];
    FLOTILLA_TRY(write_map(request.out, value.name, maps[i], survey.frame.origin));
  }
  FLOTILLA_TRY(write_map_report(report, request.out / "report.html"));
  return pictures::save_pictures(report, request.out, formats);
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

Result<std::string> write_map_outputs(const MapRequest& request, const MapResult& result,
                                      const PictureFormats& pictures) {
  const auto& [survey, values] = result;
  const auto lock = FLOTILLA_TRY(lock_folder(request.out));
  if (survey.points)
    FLOTILLA_TRY(
        replace_file(request.out / kPredictionsFile, predictions_csv(*survey.points, values)));
  FLOTILLA_TRY(replace_file(request.out / kUsedFile, used_csv(survey, values)));
  FLOTILLA_TRY(replace_file(request.out / kSkippedFile, skipped_csv(request, survey)));
  FLOTILLA_TRY(replace_file(request.out / "summary.json", summary_json(request, survey, values)));
  const Summary summary = summary_of(result);
  const std::string saved = FLOTILLA_TRY(write_maps(request, result, summary, pictures));
  return fmt::format("{}{}The results are in {}\n", summary.text(), saved, request.out.string());
}

}  // namespace flotilla::mapping
