#include "drivers/table/read_samples.hpp"

#include <algorithm>

#include "core/quantile.hpp"
#include "core/water/local_frame.hpp"
#include "core/water/water_spec.hpp"
#include "drivers/table/columns.hpp"
#include "drivers/table/conditions.hpp"
#include "drivers/table/text.hpp"
#include "drivers/table/track.hpp"

namespace flotilla {
namespace {

struct NumberColumn {
  std::size_t index = 0;
  std::vector<double> numbers;
};

/// Loggers write these for no value, and single-precision exports write the extremes of a float.
bool is_nodata(double value, std::span<const double> stated) {
  return value == -999 || value == -9999 || value == -99999 || value == -999.9 ||
         value == -9999.9 || std::abs(value) > 1e30 || std::ranges::count(stated, value) > 0;
}

Result<std::vector<NumberColumn>> read_columns(const Table& table, const SampleFile& file,
                                               std::span<const std::string> given,
                                               std::string_view flag,
                                               std::vector<std::string>& names) {
  std::vector<NumberColumn> columns;
  for (const auto& [index, name] : FLOTILLA_TRY(table::find_columns(table, given, flag))) {
    columns.push_back(
        {index, FLOTILLA_TRY(table::read_numbers(table, index, file.decimal_mark,
                                                 file.reads_censored && flag == "--value"))});
    std::ranges::replace_if(
        columns.back().numbers, [&](double value) { return is_nodata(value, file.nodata); }, NAN);
    names.push_back(name);
  }
  return columns;
}

Result<std::vector<table::Timeline>> timelines_of(const Table& table, const std::string& given,
                                                  std::string_view flag, const SampleFile& file) {
  return table::read_timelines(table, FLOTILLA_TRY(table::find_time_columns(table, given, flag)),
                               file.date_order);
}

Result<table::Positions> positions_from_track(const Table& log, const SampleFile& file) {
  const auto log_times = FLOTILLA_TRY(
      timelines_of(log, file.log_time.empty() ? file.time : file.log_time, "--log-time", file));
  const std::string place = "track " + file.track.string();
  const Table track = FLOTILLA_TRY(in_context(
      place, Table::read(file.track, {.encoding = file.format.encoding, .crs = file.format.crs})));
  table::Positions fixes = FLOTILLA_TRY(
      in_context(place, table::read_positions(track, file.position, file.decimal_mark)));
  const auto track_times =
      FLOTILLA_TRY(in_context(place, timelines_of(track, file.track_time, "--track-time", file)));
  for (std::size_t row = 0; row < track.size(); ++row) {
    if (track.fault(row)) fixes.points[row] = {NAN, NAN};
  }
  if (std::ranges::none_of(fixes.points, [](Point fix) { return std::isfinite(fix.x); })) {
    const std::size_t row = track.size() / 2;
    return invalid("{}: none of its rows has a position; on line {}, {}", place, track.line(row),
                   track.fault(row).value_or(fixes.faults[row]));
  }
  table::Positions joined =
      FLOTILLA_TRY(table::join_by_time(log_times, track_times, fixes.points, file.track_offset_s));
  joined.note = fixes.note + ", " + joined.note;
  return joined;
}

/// The columns of one table, from which its rows are put together.
struct Columns {
  const Table& table;
  table::Positions positions;
  std::vector<NumberColumn> values = {};
  std::vector<NumberColumn> covariates = {};
  NumberColumn time = {};
  std::vector<std::string> unmet = {};
  std::size_t flags = std::ranges::find(table.names(), "flags") - table.names().begin();

  /// A mission's samples.csv keeps its faulty readings, and lists them as "NAME:cause NAME:cause".
  [[nodiscard]] std::string why_flagged(std::size_t index, std::size_t column) const {
    if (flags == table.names().size() || table.cell(index, flags).empty()) return {};
    const std::string listed = fmt::format(" {} ", table.cell(index, flags));
    const std::string key = fmt::format(" {}:", table.names()[column]);
    if (listed.find(key) == std::string::npos) return {};
    const std::size_t cause = listed.find(key) + key.size();
    return fmt::format("{} is flagged as {}", table::excerpt(table.names()[column]),
                       table::excerpt(listed.substr(cause, listed.find(' ', cause) - cause)));
  }

  void add_row(std::size_t index, SampleRows& result) const {
    SampleRows::Row row{index, table.line(index), {positions.points[index]}, {}};
    std::string fault = table.fault(index).value_or(unmet[index]);
    if (fault.empty()) fault = positions.faults[index];
    const auto take = [&](const NumberColumn& column, std::string_view expected, std::string& why) {
      const double number = column.numbers[index];
      if (std::isnan(number) && why.empty())
        why = table::why_unread(table, index, column.index, expected);
      return number;
    };
    if (!time.numbers.empty()) row.sample.time_s = take(time, "a time", fault);
    for (const NumberColumn& column : covariates)
      row.covariates.push_back(take(column, "a usable number", fault));
    std::vector<SkippedRow> gaps;
    for (const NumberColumn& column : values) {
      std::string why = why_flagged(index, column.index);
      row.sample.values.push_back(why.empty() ? take(column, "a usable number", why) : NAN);
      if (!why.empty()) gaps.push_back({row.line, why, true});
      const table::Censoring side = table::split_censoring(table.cell(index, column.index)).first;
      if (!why.empty() || side == table::Censoring::kNone) continue;
      row.censored.resize(values.size());
      row.censored[row.sample.values.size() - 1] = side;
    }
    if (fault.empty() && !gaps.empty() && gaps.size() == values.size()) fault = gaps[0].reason;
    if (!fault.empty()) {
      result.skipped.push_back({row.line, fault});
      return;
    }
    result.skipped.insert(result.skipped.end(), gaps.begin(), gaps.end());
    result.rows.push_back(std::move(row));
  }
};

Result<SampleRows> rows_of(const Table& table, const SampleFile& file) {
  SampleRows result{.is_local = table.crs() == "local", .notes = table.notes()};
  Columns columns{table,
                  FLOTILLA_TRY(file.track.empty()
                                   ? table::read_positions(table, file.position, file.decimal_mark)
                                   : positions_from_track(table, file))};
  result.notes.push_back(columns.positions.note);
  if (!columns.positions.warning.empty()) result.notes.push_back(columns.positions.warning);
  columns.unmet =
      FLOTILLA_TRY(table::unmet_conditions(table, file.where, file.decimal_mark, file.date_order));
  columns.values =
      FLOTILLA_TRY(read_columns(table, file, file.values, "--value", result.value_names));
  columns.covariates = FLOTILLA_TRY(
      read_columns(table, file, file.covariates, "--covariates", result.covariate_names));
  for (std::size_t i = 0; i < columns.values.size(); ++i) {
    const std::string& name = table.names()[columns.values[i].index];
    if (name != result.value_names[i])
      result.notes.push_back(
          fmt::format("{} is the column {}", result.value_names[i], table::excerpt(name)));
  }
  if (!file.time.empty()) {
    const auto found = FLOTILLA_TRY(table::find_time_columns(table, file.time, "--time"));
    table::Timeline timeline = FLOTILLA_TRY(table::read_times(table, found, file.date_order));
    if (!timeline.assumption.empty()) result.notes.push_back(timeline.assumption);
    columns.time = {found.back(), std::move(timeline.times_s)};
  }
  for (std::size_t index = 0; index < table.size(); ++index) columns.add_row(index, result);
  if (result.rows.empty()) {
    const SkippedRow& typical = result.skipped[result.skipped.size() / 2];
    return invalid("none of its {} rows can be used; on line {}, {}", table.size(), typical.line,
                   typical.reason);
  }
  return result;
}

}  // namespace

Result<Table> read_table(const SampleFile& file) {
  return in_context(file.path.string(), Table::read(file.path, file.format));
}

Result<SampleRows> sample_rows(const Table& table, const SampleFile& file) {
  return in_context(file.path.string(), rows_of(table, file));
}

Point median_position(const SampleRows& rows) {
  Point result;
  for (const auto axis : {&Point::x, &Point::y}) {
    std::vector<double> values;
    values.reserve(rows.rows.size());
    for (const SampleRows::Row& row : rows.rows) values.push_back(row.sample.position.*axis);
    result.*axis = median(std::move(values));
  }
  return result;
}

std::string why_misplaced(Point place, LonLat origin) {
  const auto away_deg = [&](Point point) {
    return std::hypot(std::remainder(point.x - origin.lon, 360), point.y - origin.lat);
  };
  const std::pair<Point, const char*> slips[] = {
      {{place.y, place.x}, "latitude and longitude are swapped, here or in the map"},
      {{-place.x, place.y}, "the longitudes have the wrong sign; west is negative"},
      {{place.x, -place.y}, "the latitudes have the wrong sign; south is negative"},
      {{-place.x, -place.y}, "both signs are wrong; west and south are negative"}};
  const auto& [mended, slip] = *std::ranges::min_element(
      slips, {}, [&](const auto& entry) { return away_deg(entry.first); });
  const bool explains = away_deg(mended) < std::min(1.0, away_deg(place) / 2);
  return fmt::format("they lie near {} and the map near {}: {}", place_text({place.x, place.y}),
                     place_text(origin),
                     explains ? slip : "is it the right map, and is --crs right?");
}

std::string place_text(LonLat place) {
  const double lon = std::remainder(place.lon, 360);
  return fmt::format("{:.4f}°{} {:.4f}°{}", std::abs(place.lat), place.lat < 0 ? 'S' : 'N',
                     std::abs(lon), lon < 0 ? 'W' : 'E');
}

Result<> move_to_frame(SampleRows& rows, std::optional<LonLat> origin) {
  if (rows.is_local == origin.has_value()) {
    return invalid(
        "{}",
        origin
            ? "positions in plain metres cannot be placed on a georeferenced map; give their --crs"
            : "the map has no georeference, so positions must be in its metres, with --crs local");
  }
  if (!origin || rows.rows.empty()) return {};
  const Point centre = median_position(rows);
  for (SampleRows::Row& row : rows.rows) {
    row.sample.position = to_local(*origin, {row.sample.position.x, row.sample.position.y});
  }
  rows.skip_if([](const SampleRows::Row& row) {
    const bool in_reach = length_m(row.sample.position) <= kMaxReachM;
    return in_reach ? "" : fmt::format("it is over {} km from the map's centre", kMaxReachM / 1000);
  });
  if (!rows.rows.empty()) return {};
  return invalid("no row is within {} km of the map; {}", kMaxReachM / 1000,
                 why_misplaced(centre, *origin));
}

}  // namespace flotilla
