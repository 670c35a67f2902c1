#include "app/map/survey.hpp"

#include <algorithm>

#include "app/map/covariate_map.hpp"
#include "app/map/readings.hpp"
#include "app/map/sample_warnings.hpp"
#include "core/point_index.hpp"
#include "core/quantile.hpp"
#include "core/water/geometry/region.hpp"
#include "core/water/local_frame.hpp"
#include "drivers/gis/outlines/read_water.hpp"
#include "drivers/table/columns.hpp"
#include "drivers/table/time/times.hpp"

namespace flotilla::mapping {
namespace {

using Row = SampleRows::Row;

Frame frame_around(const SampleRows& rows) {
  const Point centre = median_position(rows);
  if (rows.is_local)
    return {{}, {std::round(centre.x / 1000) * 1000, std::round(centre.y / 1000) * 1000}};
  return {LonLat{std::round(std::remainder(centre.x, 360) * 1e4) / 1e4,
                 std::round(centre.y * 1e4) / 1e4},
          {}};
}

/// A stray fix is one of the farthest tenth, cut off by a gap far wider than the rest of the
/// survey.
void skip_strays(SampleRows& rows) {
  constexpr std::size_t kLeastKept = 5;
  constexpr std::size_t kRowsForEachStray = 10;
  constexpr double kGapRatio = 10;
  constexpr double kLeastGapM = 1000;
  const Point centre = median_position(rows);
  std::vector<double> distances_m;
  for (const Point position : positions_of(rows))
    distances_m.push_back(distance_m(position, centre));
  std::ranges::sort(distances_m);
  const std::size_t count = distances_m.size();
  for (std::size_t i =
           std::max(kLeastKept, count - (count + kRowsForEachStray - 1) / kRowsForEachStray);
       i < count; ++i) {
    const double rim_m = distances_m[i - 1];
    if (distances_m[i] <= kGapRatio * rim_m + kLeastGapM) continue;
    rows.skip_if([&](const Row& row) {
      const double away_m = distance_m(row.sample.position, centre);
      return away_m <= rim_m
                 ? ""
                 : fmt::format(
                       "it is a stray fix, {:.1f} km from the rest (an --area round it keeps it)",
                       away_m / 1000);
    });
    return;
  }
}

/// Samples a little outside stay, since outlines and fixes both have errors.
void skip_far_outside(SampleRows& rows, const WaterSpec& area, const water::Region& region) {
  constexpr double kLeastReachM = 50;
  constexpr double kReachShareOfSize = 0.1;
  const double reach_m = std::max(kLeastReachM, kReachShareOfSize * std::sqrt(area_m2(area.water)));
  rows.skip_if([&](const Row& row) {
    const double outside_m =
        region.contains(row.sample.position) ? 0 : -region.depth_m(row.sample.position);
    return outside_m <= reach_m ? "" : fmt::format("it lies {:.0f} m outside --area", outside_m);
  });
}

Result<WaterSpec> read_area(const MapRequest& request) {
  return read_water({.map = request.area,
                     .crs = request.area_crs,
                     .cell_m = request.cell_m,
                     .crs_setting = "--area-crs ",
                     .cell_setting = "--cell-m "});
}

Result<> place_in_area(const WaterSpec& area, Survey& survey) {
  const Point centre = median_position(survey.samples);
  survey.frame = {area.origin, {}};
  FLOTILLA_TRY(survey.frame.place(survey.samples));
  const water::Region region(area.water);
  skip_far_outside(survey.samples, area, region);
  const auto is_inside = [&](const Row& row) { return region.contains(row.sample.position); };
  if (std::ranges::any_of(survey.samples.rows, is_inside)) return {};
  if (!survey.samples.rows.empty()) {
    return invalid(
        "no row lies in --area, though {} lie beside it; the outline may be of the land, not the "
        "water",
        survey.samples.rows.size());
  }
  return invalid("no row lies in --area{}",
                 area.origin ? "; " + why_misplaced(centre, *area.origin, survey.samples) : "");
}

/// With no outline to check them by, positions are only checked for being likely.
Result<> place_alone(const SampleFile& file, Survey& survey) {
  survey.frame = frame_around(survey.samples);
  const std::size_t usable = survey.samples.rows.size();
  FLOTILLA_TRY(survey.frame.place(survey.samples));
  constexpr double kMinShareInReach = 0.8;
  if (static_cast<double>(survey.samples.rows.size()) <
      kMinShareInReach * static_cast<double>(usable)) {
    return invalid(
        "as degrees, its positions spread over more than {} km; if they are metres on a plot, give "
        "--crs local, or else choose a place with --area",
        kMaxReachM / 1000);
  }
  const std::optional<LonLat> origin = survey.frame.origin;
  if (origin && file.format.crs.empty() && looks_swapped(*origin)) {
    return invalid(
        "lies in polar seas or ice, at {}: latitude and longitude look swapped. Give {} to swap "
        "them, or --crs EPSG:4326 if it is really there",
        place_text(*origin), survey.samples.swap_flags);
  }
  skip_strays(survey.samples);
  return {};
}

/// A narrow band round the samples, and the gaps between their transects.
Result<std::vector<Polygon>> platform(std::span<const Point> points) {
  Box box = water::kEmptyBox;
  for (const Point point : points) box = water::including(box, point);
  const double across_m = distance_m(box.min, box.max);
  const double spacing_m = across_m / std::sqrt(static_cast<double>(points.size()));
  constexpr double kLeastReachM = 5;
  constexpr double kReachShareOfExtent = 0.03;
  constexpr double kGapShareOfExtent = 0.25;
  return neighbourhood(points,
                       std::max({kReachShareOfExtent * across_m, spacing_m / 2, kLeastReachM}),
                       std::max(kGapShareOfExtent * across_m, 2 * spacing_m));
}

double spacing_of(const Path& points) {
  const PointIndex index(points);
  std::vector<double> gaps_m;
  for (std::size_t i = 0; i < points.size(); i += 1 + points.size() / 1000) {
    const auto next = index.nearest_within(
        points[i], HUGE_VAL, [&](std::size_t other) { return points[other] != points[i]; });
    if (next) gaps_m.push_back(next.distance_m());
  }
  return gaps_m.empty() ? 1 : median(gaps_m);
}

/// Read as the samples are, with the same column names wherever it has them.
Result<PointTable> read_points(const std::filesystem::path& path,
                               std::vector<std::string> covariates, const MapRequest& request,
                               const Frame& frame) {
  const SampleFile& samples = request.samples;
  SampleFile file{.path = path,
                  .covariates = std::move(covariates),
                  .format = {.encoding = samples.format.encoding,
                             .crs = request.points_crs,
                             .settings = {.crs = "--points-crs", .header_line = "", .track = ""}},
                  .decimal_mark = samples.decimal_mark,
                  .date_order = samples.date_order,
                  .nodata = samples.nodata};
  Table table = FLOTILLA_TRY(read_table(file));
  const auto has = [&](const std::string& name) {
    const bool numbers_a_named_column = table.has_header() && parse_number(name);
    return !name.empty() && !numbers_a_named_column && table::find_columns(table, {&name, 1}, "");
  };
  if (has(samples.position.x) && has(samples.position.y)) file.position = samples.position;
  if (path == request.predict && has(samples.time)) file.time = samples.time;
  if (path == request.predict && request.has_depth() && has(request.depth)) {
    file.covariates.push_back(request.depth);
  }
  SampleRows rows = FLOTILLA_TRY(sample_rows(table, file));
  FLOTILLA_TRY(in_context(path.string(), frame.place(rows)));
  if (file.time.empty()) {
    for (Row& row : rows.rows) row.sample.time_s = NAN;
  }
  return PointTable{std::move(table), std::move(rows)};
}

Result<> read_point_tables(const MapRequest& request, Survey& survey) {
  std::vector<std::string> covariates = survey.samples.covariate_names;
  if (request.has_depth()) covariates.pop_back();
  if (!request.predict.empty()) {
    survey.points = FLOTILLA_TRY(read_points(request.predict, covariates, request, survey.frame));
    for (Row& row : survey.points->rows.rows) {
      if (std::isnan(row.sample.time_s)) row.sample.time_s = survey.time_s.value_or(0);
      row.covariates.resize(survey.samples.covariate_names.size(), survey.depth.value_or(0));
    }
  }
  if (request.grid.empty()) return {};
  for (const std::string& raster : request.rasters)
    std::erase(covariates, raster.substr(0, raster.find('=')));
  survey.grid = FLOTILLA_TRY(read_points(request.grid, covariates, request, survey.frame));
  survey.grid_spacing_m = spacing_of(positions_of(survey.grid->rows));
  return {};
}

Result<> choose_time_and_depth(const MapRequest& request, Survey& survey) {
  std::vector<double> times_s;
  std::vector<double> depths;
  for (const Row& row : survey.samples.rows) {
    times_s.push_back(row.sample.time_s);
    if (request.has_depth()) depths.push_back(row.covariates.back());
  }
  if (request.has_depth()) survey.depth = request.at_depth.value_or(median(depths));
  if (request.samples.time.empty()) return {};
  const auto [first_s, last_s] = std::ranges::minmax(times_s);
  survey.time_s = request.at_time.empty()
                      ? last_s
                      : FLOTILLA_TRY(in_context("--at-time", table::parse_time(request.at_time)));
  const double span_s = std::max(last_s - first_s, table::kDayS);
  if (*survey.time_s < first_s - span_s || *survey.time_s > last_s + span_s) {
    return invalid("--at-time is {}, far from the samples, which run from {} to {}",
                   table::time_text(*survey.time_s), table::time_text(first_s),
                   table::time_text(last_s));
  }
  return {};
}

Result<std::shared_ptr<const WaterMap>> build_area(WaterSpec spec, const MapRequest& request,
                                                   const Survey& survey) {
  if (spec.water.empty())
    spec.water =
        FLOTILLA_TRY(platform(positions_of(survey.grid ? survey.grid->rows : survey.samples)));
  spec.origin = survey.frame.origin;
  spec.keep_out.clear();
  spec.cell_m = request.cell_m;
  if (spec.cell_m == 0 && survey.grid)
    spec.cell_m = std::max(std::round(survey.grid_spacing_m), default_cell_m(spec.water));
  // No boat sails here, so even a plot too small for one must be accepted.
  spec.shore_margin_m =
      std::clamp(std::sqrt(area_m2(spec.water)) / 500, 0.001, default_shore_margin_m(spec.water));
  return in_context("the area to map", WaterMap::build(std::move(spec)));
}

}  // namespace

Result<> Frame::place(SampleRows& rows) const {
  for (Row& row : rows.rows) row.sample.position = row.sample.position - offset;
  return move_to_frame(rows, origin);
}

Point Frame::outside(Point position) const {
  if (!origin) return position + offset;
  const LonLat place = to_lon_lat(*origin, position);
  return {place.lon, place.lat};
}

void add_row(const Row& row, SampleColumns& columns) {
  columns.add(row.sample);
  std::vector<double>& covariates = columns.inputs.covariates;
  covariates.insert(covariates.end(), row.covariates.begin(), row.covariates.end());
}

SampleColumns columns_of(const SampleRows& rows) {
  SampleColumns columns(rows.value_names.size());
  for (const Row& row : rows.rows) add_row(row, columns);
  return columns;
}

Path positions_of(const SampleRows& rows) {
  Path positions;
  for (const Row& row : rows.rows) positions.push_back(row.sample.position);
  return positions;
}

Result<Survey> read_survey(const MapRequest& request) {
  Survey survey;
  SampleFile file = request.samples;
  if (request.has_depth()) file.covariates.push_back(request.depth);
  file.is_one_survey = true;
  file.reads_censored = true;
  survey.samples = FLOTILLA_TRY(read_rows(file, request.sensor));
  survey.rows_read = survey.samples.rows_read;
  survey.has_times = survey.samples.has_times;
  if (survey.samples.screened > 0) {
    survey.samples.notes.push_back(
        fmt::format("{} readings that do not belong are left out; --keep-all keeps them",
                    survey.samples.screened));
  }
  const std::string place = request.samples.path.string();
  WaterSpec area;
  if (!request.area.empty()) {
    area = FLOTILLA_TRY(read_area(request));
  }
  FLOTILLA_TRY(in_context(place, request.area.empty() ? place_alone(request.samples, survey)
                                                      : place_in_area(area, survey)));
  if (survey.frame.origin) {
    const LonLat centre = to_lon_lat(*survey.frame.origin, median_position(survey.samples));
    survey.samples.notes.push_back("the samples lie near " + place_text(centre));
  }
  for (std::string& warning : sample_warnings(survey.samples, file))
    survey.samples.notes.push_back(std::move(warning));
  FLOTILLA_TRY(choose_time_and_depth(request, survey));
  FLOTILLA_TRY(read_point_tables(request, survey));
  survey.area = FLOTILLA_TRY(build_area(std::move(area), request, survey));
  FLOTILLA_TRY(read_rasters(request, survey));
  survey.traits = FLOTILLA_TRY(value_traits(request, survey.samples));
  screen_survey(request, survey);
  std::ranges::stable_sort(survey.samples.skipped, {}, &SkippedRow::line);
  return survey;
}

}  // namespace flotilla::mapping
