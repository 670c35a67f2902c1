#include "drivers/table/read_samples.hpp"

#include <algorithm>

#include "core/quantile.hpp"
#include "core/water/local_frame.hpp"
#include "core/water/water_spec.hpp"
#include "drivers/table/columns.hpp"
#include "drivers/table/conditions.hpp"
#include "drivers/table/rules/rules.hpp"
#include "drivers/table/text.hpp"
#include "drivers/table/time/join.hpp"

namespace flotilla {
namespace {

using table::Readings;

enum class Role { kValue, kCovariate };

/// Rows that come this often are a series, in which each can be judged by its neighbours.
constexpr double kMaxSeriesStepS = 300;

/// Loggers write these for no value, and single-precision exports write the extremes of a float.
bool is_nodata(double value, const Table& table, const SampleFile& file) {
  return value == -999 || value == -9999 || value == -99999 || value == -999.9 ||
         value == -9999.9 || std::abs(value) > 1e30 || std::ranges::count(file.nodata, value) > 0 ||
         std::ranges::count(table.nodata(), value) > 0;
}

Result<table::Positions> positions_from_track(const Table& log, const SampleFile& file) {
  const auto timelines_of = [&](const Table& table, const std::string& given,
                                std::string_view flag) {
    return table::find_time_columns(table, given, flag).and_then([&](const auto& columns) {
      return table::read_timelines(table, columns, file.date_order);
    });
  };
  auto log_times = FLOTILLA_TRY(
      timelines_of(log, file.log_time.empty() ? file.time : file.log_time, "--log-time"));
  const std::string place = "track " + file.track.string();
  const Table track = FLOTILLA_TRY(in_context(
      place,
      Table::read(file.track, {.encoding = file.format.encoding,
                               .crs = file.format.crs,
                               .others = {file.position.x, file.position.y, file.track_time}})));
  table::Positions fixes = FLOTILLA_TRY(
      in_context(place, table::read_positions(track, file.position, file.decimal_mark)));
  auto track_times =
      FLOTILLA_TRY(in_context(place, timelines_of(track, file.track_time, "--track-time")));
  for (std::size_t row = 0; row < track.size(); ++row) {
    if (track.fault(row)) fixes.points[row] = {NAN, NAN};
  }
  if (std::ranges::none_of(fixes.points, [](Point fix) { return std::isfinite(fix.x); })) {
    const std::size_t row = track.size() / 2;
    return invalid("{}: none of its rows has a position; on line {}, {}", place, track.line(row),
                   track.fault(row).value_or(fixes.faults[row]));
  }
  if (track.is_message_log()) {
    for (const std::string& note : track.notes()) fixes.note += fmt::format(" ({})", note);
  }
  return table::join_by_time(std::move(log_times), std::move(track_times), fixes,
                             file.track_offset_s);
}

/// Puts the rows of one table together from its columns.
class RowReader {
 public:
  RowReader(const Table& table, const SampleFile& file)
      : table_(table),
        file_(file),
        result_{.is_local = table.crs() == "local", .notes = table.notes()} {}

  Result<SampleRows> read() {
    FLOTILLA_TRY(read_clock());
    FLOTILLA_TRY(read_positions());
    FLOTILLA_TRY(find_faults());
    values_ = FLOTILLA_TRY(read_columns(file_.values, Role::kValue, result_.value_names));
    covariates_ =
        FLOTILLA_TRY(read_columns(file_.covariates, Role::kCovariate, result_.covariate_names));
    FLOTILLA_TRY(read_time_input());
    const table::RowContext context{table_,          positions_.points,    result_.is_local,
                                    is_time_series_, !covariates_.empty(), file_.decimal_mark};
    for (std::string& note : FLOTILLA_TRY(table::apply_rules(context, values_, file_.keep_all))) {
      if (std::ranges::count(result_.notes, note) == 0) result_.notes.push_back(std::move(note));
    }
    result_.rows.reserve(table_.size());
    for (std::size_t index = 0; index < table_.size(); ++index) add_row(index);
    if (result_.rows.empty()) return no_usable_row();
    if (file_.is_one_survey && file_.time.empty() && !file_.keep_all)
      FLOTILLA_TRY(check_one_survey());
    return std::move(result_);
  }

 private:
  /// The rows' own times, which place them and tell of the survey even where time is no input.
  Result<> read_clock() {
    const std::string& given = file_.log_time.empty() ? file_.time : file_.log_time;
    clock_columns_ = given.empty()
                         ? table::first_time_columns(table_)
                         : FLOTILLA_TRY(table::find_time_columns(
                               table_, given, file_.log_time.empty() ? "--time" : "--log-time"));
    result_.has_times = !clock_columns_.empty();
    if (!result_.has_times) return {};
    clock_ = table::read_timelines(table_, clock_columns_, file_.date_order)
                 .value_or(std::vector<table::Timeline>{});
    // These differ from the others by only half a day.
    std::erase_if(clock_, [](const table::Timeline& timeline) { return timeline.is_12_hour; });
    const double step_s = clock_.empty() ? 0 : table::usual_step_s(clock_[0].times_s);
    is_time_series_ = table_.is_message_log() || (step_s > 0 && step_s <= kMaxSeriesStepS);
    return {};
  }

  Result<> read_positions() {
    positions_ = FLOTILLA_TRY(
        file_.track.empty() ? table::read_positions(table_, file_.position, file_.decimal_mark)
                            : positions_from_track(table_, file_));
    for (std::size_t row = 0; row < table_.size(); ++row) {
      faults_.push_back(table_.fault(row).value_or(""));
      if (!faults_.back().empty()) positions_.points[row] = {NAN, NAN};
    }
    // A log of messages has placed its own.
    if (is_time_series_ && file_.track.empty() && !table_.is_message_log())
      table::place_between_fixes(clock_[0].times_s, positions_);
    result_.settings = table_.settings();
    result_.swap_flags = positions_.swap_flags;
    result_.notes.push_back(positions_.note);
    if (!positions_.warning.empty()) result_.notes.push_back(positions_.warning);
    return {};
  }

  Result<> find_faults() {
    std::vector<std::string> unmet = FLOTILLA_TRY(
        table::unmet_conditions(table_, file_.where, file_.decimal_mark, file_.date_order));
    for (std::size_t row = 0; row < table_.size(); ++row) {
      if (faults_[row].empty())
        faults_[row] = std::move(unmet[row].empty() ? positions_.faults[row] : unmet[row]);
    }
    positions_.faults = {};
    return {};
  }

  Result<std::vector<Readings>> read_columns(std::span<const std::string> given, Role role,
                                             std::vector<std::string>& names) {
    const bool are_values = role == Role::kValue;
    const std::string_view flag = are_values ? "--value" : "--covariates";
    std::vector<Readings> columns;
    for (const auto& [index, name] : FLOTILLA_TRY(table::find_columns(table_, given, flag))) {
      std::vector<double> numbers = FLOTILLA_TRY(table::read_numbers(
          table_, index, file_.decimal_mark, are_values && file_.reads_censored));
      for (std::size_t row = 0; row < table_.size(); ++row) {
        if (!faults_[row].empty() || is_nodata(numbers[row], table_, file_)) numbers[row] = NAN;
      }
      columns.emplace_back(index, std::move(numbers));
      names.push_back(name);
      if (are_values && name != table_.names()[index])
        result_.notes.push_back(
            fmt::format("{} is the column {}", name, table::excerpt(table_.names()[index])));
    }
    return columns;
  }

  Result<> read_time_input() {
    if (file_.time.empty()) return {};
    const auto columns = FLOTILLA_TRY(table::find_time_columns(table_, file_.time, "--time"));
    table::Timeline timeline = FLOTILLA_TRY(table::read_times(table_, columns, file_.date_order));
    if (!timeline.assumption.empty()) result_.notes.push_back(timeline.assumption);
    time_.emplace(columns.back(), std::move(timeline.times_s));
    return {};
  }

  /// A message of another kind says nothing of the column, which is no fault.
  [[nodiscard]] bool is_absent(std::size_t index, const Readings& column) const {
    return table_.is_message_log() && table_.cell(index, column.column).empty();
  }

  /// Returns the number, and gives `why` a reason if there is none and it has none yet.
  double take(std::size_t index, const Readings& column, std::string_view expected,
              std::string& why) const {
    const double number = column.numbers[index];
    if (!std::isnan(number) || !why.empty()) return number;
    why = column.reason(index);
    if (!why.empty()) return number;
    const std::string_view cell = table_.cell(index, column.column);
    const bool is_code = is_nodata(table::number_in(cell, '.').value_or(NAN), table_, file_);
    why = is_code ? fmt::format("{} holds {}, which stands for no reading",
                                table::excerpt(table_.names()[column.column]), table::excerpt(cell))
                  : table::why_unread(table_, index, column.column, expected);
    return number;
  }

  void add_row(std::size_t index) {
    if (!values_.empty() && std::ranges::all_of(values_, [&](const Readings& column) {
          return is_absent(index, column);
        }))
      return;
    ++result_.rows_read;
    SampleRows::Row row{index, table_.line(index), {positions_.points[index]}, {}};
    if (!clock_.empty()) row.clock_s = clock_[0].times_s[index];
    std::string fault = std::move(faults_[index]);
    if (time_) row.sample.time_s = take(index, *time_, "a time", fault);
    for (const Readings& column : covariates_)
      row.covariates.push_back(take(index, column, "a usable number", fault));
    const std::vector<SkippedRow> gaps =
        fault.empty() ? add_values(row) : std::vector<SkippedRow>{};
    if (!gaps.empty() &&
        std::ranges::all_of(row.sample.values, [](double value) { return std::isnan(value); }))
      fault = gaps[0].reason;
    if (!fault.empty()) {
      result_.skipped.push_back({row.line, std::move(fault)});
      return;
    }
    result_.skipped.insert(result_.skipped.end(), gaps.begin(), gaps.end());
    result_.rows.push_back(std::move(row));
  }

  /// Returns why any is missing.
  std::vector<SkippedRow> add_values(SampleRows::Row& row) {
    std::vector<SkippedRow> gaps;
    for (const Readings& column : values_) {
      std::string why;
      row.sample.values.push_back(take(row.index, column, "a usable number", why));
      if (!column.reason(row.index).empty()) ++result_.screened;
      if (!why.empty() && !is_absent(row.index, column)) gaps.push_back({row.line, why, true});
      const table::Censoring side =
          table::split_censoring(table_.cell(row.index, column.column)).first;
      if (!why.empty() || side == table::Censoring::kNone) continue;
      row.censored.resize(values_.size());
      row.censored[row.sample.values.size() - 1] = side;
    }
    return gaps;
  }

  [[nodiscard]] tl::unexpected<Error> no_usable_row() const {
    if (result_.skipped.empty())
      return invalid("none of its messages holds a reading of {}",
                     table::excerpt(result_.value_names[0]));
    const SkippedRow& typical = result_.skipped[result_.skipped.size() / 2];
    return invalid("none of its {} rows can be used; on line {}, {}{}", result_.rows_read,
                   typical.line, typical.reason,
                   result_.screened > 0 ? " (--keep-all keeps such readings)" : "");
  }

  [[nodiscard]] Result<> check_one_survey() const {
    std::vector<std::vector<double>> times_s;
    for (const table::Timeline& timeline : clock_) {
      // Numbers that only may be spreadsheet days are no ground for a refusal.
      if (!timeline.assumption.empty() &&
          !table::has_any(table::words_of(table_.names()[clock_columns_[0]]), {"date"}))
        return {};
      times_s.emplace_back();
      for (const SampleRows::Row& row : result_.rows)
        times_s.back().push_back(timeline.times_s[row.index]);
    }
    return table::check_one_survey(table_, clock_columns_, times_s);
  }

  const Table& table_;
  const SampleFile& file_;
  SampleRows result_;
  std::vector<std::size_t> clock_columns_;
  std::vector<table::Timeline> clock_;
  bool is_time_series_ = false;
  table::Positions positions_;
  std::vector<std::string> faults_;  ///< For each row, why none of it can be used.
  std::vector<Readings> values_;
  std::vector<Readings> covariates_;
  std::optional<Readings> time_;
};

}  // namespace

Result<char> decimal_mark_named(const std::string& name, const SettingNames& settings) {
  if (name.empty()) return '\0';
  if (name == "point") return '.';
  if (name == "comma") return ',';
  return invalid("{} is '{}'; use one of: point comma", settings.decimal, name);
}

Result<Table> read_table(const SampleFile& file) {
  TableFormat format = file.format;
  format.values = file.values;
  format.others = file.covariates;
  format.others.insert(format.others.end(),
                       {file.position.x, file.position.y, file.time, file.log_time});
  for (const std::string& condition : file.where)
    format.others.push_back(condition.substr(0, condition.find_first_of("=!<>")));
  return in_context(file.path.string(), Table::read(file.path, format));
}

Result<SampleRows> sample_rows(const Table& table, const SampleFile& file) {
  return in_context(file.path.string(), RowReader(table, file).read());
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

std::string why_misplaced(Point place, LonLat origin, const SampleRows& rows) {
  const auto away_deg = [&](Point point) {
    return std::hypot(std::remainder(point.x - origin.lon, 360), point.y - origin.lat);
  };
  const std::pair<Point, std::string> mistakes[] = {
      {{place.y, place.x},
       "latitude and longitude are swapped, in the map or else here, where " + rows.swap_flags +
           " mends it"},
      {{-place.x, place.y}, "the longitudes have the wrong sign; west is negative"},
      {{place.x, -place.y}, "the latitudes have the wrong sign; south is negative"},
      {{-place.x, -place.y}, "both signs are wrong; west and south are negative"}};
  const auto& [mended, mistake] = *std::ranges::min_element(
      mistakes, {}, [&](const auto& entry) { return away_deg(entry.first); });
  const bool explains = away_deg(mended) < std::min(1.0, away_deg(place) / 2);
  return fmt::format(
      "they lie near {} and the map near {}: {}", place_text({place.x, place.y}),
      place_text(origin),
      explains ? mistake : fmt::format("is it the right map, and is {} right?", rows.settings.crs));
}

std::string place_text(LonLat place) {
  const double lon = std::remainder(place.lon, 360);
  return fmt::format("{:.4f}°{} {:.4f}°{}", std::abs(place.lat), place.lat < 0 ? 'S' : 'N',
                     std::abs(lon), lon < 0 ? 'W' : 'E');
}

Result<> move_to_frame(SampleRows& rows, std::optional<LonLat> origin) {
  if (rows.is_local == origin.has_value()) {
    if (origin)
      return invalid(
          "positions in plain metres cannot be placed on a georeferenced map; give their {}",
          rows.settings.crs);
    return invalid("the map has no georeference, so positions must be in its metres, with {}",
                   with_value(rows.settings.crs, "local"));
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
                 why_misplaced(centre, *origin, rows));
}

}  // namespace flotilla
