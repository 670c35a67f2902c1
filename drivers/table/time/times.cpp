#include "drivers/table/time/times.hpp"

#include <fmt/chrono.h>
#include <fmt/ranges.h>

#include <chrono>
#include <cmath>

#include "core/quantile.hpp"
#include "drivers/table/cells.hpp"
#include "drivers/table/columns.hpp"
#include "drivers/table/names.hpp"
#include "drivers/table/text.hpp"
#include "drivers/table/time/stamps.hpp"

namespace flotilla::table {
namespace {

constexpr double kHalfDayS = kDayS / 2;
/// No time in seconds is this large, so a larger number is in a smaller unit.
constexpr double kMaxTimeS = 1e11;

/// The first cell that holds a stamp or a number, which tells what the column is.
std::string_view example(const Table& table, std::size_t column) {
  const std::vector<std::string> header = words_of(table.names()[column]);
  for (std::size_t row = 0; row < std::min(table.size(), kRowsSampled); ++row) {
    const std::string_view cell = table.cell(row, column);
    if (!cell.empty() && (is_number(cell) || stamp_under(header, cell)) && !table.fault(row))
      return cell;
  }
  return {};
}

bool holds_dates_alone(const Table& table, std::size_t column) {
  return std::ranges::all_of(read_stamps(table, {&column, 1}),
                             [](const auto& stamp) { return !stamp || stamp->clock_s == 0; });
}

/// Numbers are seconds, unless they count from 1970 in smaller units, or are spreadsheet days.
Result<Timeline> numeric_timeline(const Table& table, std::size_t column) {
  Timeline result{FLOTILLA_TRY(read_numbers(table, column, 0))};
  const std::string_view first = example(table, column);
  const double size = number_in(first, '.').value_or(number_in(first, ',').value_or(0));
  const std::vector<std::string> words = words_of(table.names()[column]);
  double unit_s = has_any(words, {"ms", "millis"})     ? 1e-3
                  : has_any(words, {"us"})             ? 1e-6
                  : has_any(words, {"min", "minutes"}) ? 60
                  : has_any(words, {"h", "hours"})     ? 3600
                  : has_any(words, {"day", "days"})    ? kDayS
                                                       : 1;
  while (size * unit_s > kMaxTimeS) unit_s /= 1000;
  const bool is_serial =
      unit_s == 1 && may_be_spreadsheet_day(size) && !has_any(words, {"s", "sec", "seconds"});
  if (is_serial)
    result.assumption =
        "times are read as spreadsheet days; if they are seconds, end the column's name in _s";
  for (double& time : result.times_s)
    time =
        is_serial ? std::round((time - kSpreadsheetDay1970) * kDayS * 1000) / 1000 : time * unit_s;
  return result;
}

std::vector<double> seconds_of(const Stamps& stamps, bool day_first) {
  std::vector<double> times_s;
  for (const std::optional<Stamp>& stamp : stamps) {
    times_s.push_back(stamp ? utc_seconds(*stamp, day_first).value_or(NAN) : NAN);
  }
  return times_s;
}

/// Adds a period wherever the clock runs round.
void unwrap(std::vector<double>& times_s, double period_s) {
  double last_s = -INFINITY;
  for (double& time_s : times_s) {
    if (std::isnan(time_s)) continue;
    if (time_s < last_s - period_s / 2)
      time_s += period_s * std::round((last_s - time_s) / period_s);
    last_s = time_s;
  }
}

void add_12_hour_readings(const Stamps& stamps, const Timeline& literal,
                          std::vector<Timeline>& timelines) {
  for (const bool afternoon : {false, true}) {
    Timeline other{literal.times_s,
                   fmt::format("the clock is read as 12-hour, starting {} noon",
                               afternoon ? "after" : "before"),
                   true};
    for (std::size_t row = 0; row < stamps.size(); ++row) {
      if (stamps[row] && stamps[row]->clock_s >= kHalfDayS) other.times_s[row] -= kHalfDayS;
      if (afternoon) other.times_s[row] += kHalfDayS;
    }
    unwrap(other.times_s, kHalfDayS);
    timelines.push_back(std::move(other));
  }
}

/// The orders that remain possible: true for day first.
std::vector<bool> date_orders(const Stamps& stamps, const std::string& header,
                              std::optional<DateOrder> given) {
  if (given) return {given == DateOrder::kDayFirst};
  bool any_either = false;
  bool day_first = false;
  bool month_first = false;
  for (const std::optional<Stamp>& stamp : stamps) {
    if (!stamp || stamp->order != Stamp::Order::kEither) continue;
    any_either = true;
    day_first = day_first || stamp->day > 12;
    month_first = month_first || stamp->month > 12;
  }
  if (!any_either || day_first != month_first) return {!month_first};
  const std::vector<std::string> words = words_of(header);
  const auto day = std::ranges::find_if(
      words, [](const std::string& word) { return word == "dd" || word == "d"; });
  const auto month = std::ranges::find_if(
      words, [](const std::string& word) { return word == "mm" || word == "m"; });
  if (day != words.end() && month != words.end()) return {day < month};
  return {true, false};
}

/// Whether a column with no telling name counts up from 1970, in seconds or a smaller unit.
bool holds_unix_times(const Table& table, std::size_t column) {
  if (axis_named(table.names()[column])) return false;
  std::vector<double> times_s;
  for (std::size_t row = 0; row < std::min(table.size(), kRowsSampled); ++row) {
    const std::string_view cell = table.cell(row, column);
    double time_s = number_in(cell, '.').value_or(number_in(cell, ',').value_or(NAN));
    while (time_s > kLatestDateS) time_s /= 1000;
    if (time_s < kEarliestDateS) return false;
    times_s.push_back(time_s);
  }
  return usual_step_s(times_s) > 0;
}

/// The columns that may hold the time, by what they hold.
struct TimeColumns {
  std::vector<std::size_t> stamps, dates, clocks, numbers;

  explicit TimeColumns(const Table& table) {
    for (std::size_t column = 0; column < table.names().size(); ++column) {
      const std::string_view cell = example(table, column);
      const std::vector<std::string> header = words_of(table.names()[column]);
      if (const std::optional<Stamp> stamp = stamp_under(header, cell)) {
        const bool is_clock = stamp->order == Stamp::Order::kNoDate;
        (is_clock                                                  ? clocks
         : stamp->clock_s == 0 && holds_dates_alone(table, column) ? dates
                                                                   : stamps)
            .push_back(column);
      } else if (has_any(header, {"date"}) &&
                 may_be_spreadsheet_day(number_in(cell, '.').value_or(0))) {
        dates.push_back(column);
      } else if (!cell.empty() &&
                 has_any(header, {"time", "timestamp", "datetime", "date", "epoch", "millis"})) {
        numbers.push_back(column);
      }
    }
    for (std::size_t column = 0; column < table.names().size() && choices(table).empty();
         ++column) {
      if (holds_unix_times(table, column)) numbers.push_back(column);
    }
  }

  /// Each is one column, or a date and a time of day.
  [[nodiscard]] std::vector<std::vector<std::size_t>> choices(const Table& table) const {
    std::vector<std::vector<std::size_t>> found;
    if (stamps.empty() && !dates.empty()) {
      for (const std::size_t clock : clocks)
        found.push_back({dates[std::min(found.size(), dates.size() - 1)], clock});
      if (!found.empty()) return found;
    }
    if (stamps.empty() && dates.size() == 1 && numbers.size() == 1) {
      const std::vector pair{dates[0], numbers[0]};
      // The numbers are shares of a day, or else they are the whole time.
      const Stamps read = read_stamps(table, pair);
      return {2 * std::ranges::count(read, true, &std::optional<Stamp>::has_value) >
                      std::ssize(read)
                  ? pair
                  : numbers};
    }
    for (const auto* kind : {&stamps, &dates, &clocks, &numbers}) {
      for (const std::size_t column : *kind) found.push_back({column});
      if (!found.empty()) break;
    }
    return found;
  }
};

std::vector<std::vector<std::size_t>> time_choices(const Table& table) {
  if (const std::optional<std::size_t> column = table.time_column()) return {{*column}};
  return TimeColumns(table).choices(table);
}

}  // namespace

Result<std::vector<std::size_t>> find_time_columns(const Table& table, const std::string& given,
                                                   std::string_view flag) {
  if (!given.empty()) {
    std::vector<std::size_t> found;
    for (const NamedColumn& column : FLOTILLA_TRY(find_columns(table, {&given, 1}, flag)))
      found.push_back(column.index);
    if (found.size() > 2) return invalid("{} takes one column, or a date and a time column", flag);
    return found;
  }
  const auto choices = time_choices(table);
  if (choices.size() == 1) return choices[0];
  if (choices.empty())
    return invalid("no column holds times; name one with {} ({})", flag, listing(table));
  std::vector<std::string> options;
  for (const std::vector<std::size_t>& columns : choices) {
    std::string names = flag_value(table, columns[0]);
    if (columns.size() > 1) names += "," + flag_value(table, columns[1]);
    options.push_back(fmt::format("{} {}", flag, shell_word(names)));
  }
  return invalid("the time could be in several columns; choose with {}",
                 fmt::join(options, " or "));
}

std::vector<std::size_t> first_time_columns(const Table& table) {
  const auto choices = time_choices(table);
  return choices.empty() ? std::vector<std::size_t>{} : choices[0];
}

double usual_step_s(std::span<const double> times_s) {
  constexpr std::size_t kMinStepsForEachBackwards = 10;
  std::vector<double> steps_s;
  std::size_t backwards = 0;
  double last_s = NAN;
  for (const double time_s : times_s) {
    if (time_s > last_s) steps_s.push_back(time_s - last_s);
    if (time_s < last_s) ++backwards;
    if (!std::isnan(time_s)) last_s = time_s;
  }
  return kMinStepsForEachBackwards * backwards > steps_s.size() ? 0 : median(std::move(steps_s));
}

Result<std::vector<Timeline>> read_timelines(const Table& table,
                                             std::span<const std::size_t> columns,
                                             std::optional<DateOrder> date_order) {
  const std::string_view first = example(table, columns[0]);
  if (columns.size() == 1 && is_number(first) &&
      !stamp_under(words_of(table.names()[columns[0]]), first)) {
    return std::vector{FLOTILLA_TRY(numeric_timeline(table, columns[0]))};
  }
  const Stamps stamps = read_stamps(table, columns);
  const auto all = [&](auto test) {
    return std::ranges::all_of(stamps, [&](const auto& stamp) { return !stamp || test(*stamp); });
  };
  const std::vector<bool> orders = date_orders(stamps, table.names()[columns[0]], date_order);
  std::vector<Timeline> timelines;
  for (const bool day_first : orders) {
    timelines.push_back({seconds_of(stamps, day_first)});
    if (all([](const Stamp& stamp) { return stamp.order == Stamp::Order::kNoDate; }))
      unwrap(timelines.back().times_s, kDayS);
  }
  if (all([](const Stamp& stamp) { return stamp.may_be_12_hour; })) {
    for (std::size_t i = 0; i < orders.size(); ++i)
      add_12_hour_readings(stamps, Timeline(timelines[i]), timelines);
  }
  return timelines;
}

Result<Timeline> read_times(const Table& table, std::span<const std::size_t> columns,
                            std::optional<DateOrder> date_order) {
  std::vector<Timeline> timelines = FLOTILLA_TRY(read_timelines(table, columns, date_order));
  const std::vector<double>& literal = timelines[0].times_s;
  if (timelines.size() == 1 || timelines[1].is_12_hour) return timelines[0];
  std::optional<double> shift_s;
  for (std::size_t row = 0; row < table.size(); ++row) {
    const double other_s = timelines[1].times_s[row];
    if (std::isnan(literal[row]) && std::isnan(other_s)) continue;
    if (!shift_s) shift_s = other_s - literal[row];
    if (std::abs(other_s - literal[row] - *shift_s) < 1) continue;
    return invalid(
        "line {}: the date {} could have its day or its month first; give --date-order dmy or "
        "--date-order mdy",
        table.line(row), excerpt(table.cell(row, columns[0])));
  }
  if (shift_s.value_or(0) != 0)
    timelines[0].assumption = "the date is read day first; if it is not, give --date-order mdy";
  return timelines[0];
}

Result<double> parse_time(std::string_view text) {
  if (const std::optional<double> seconds = number_in(text, '.')) return *seconds;
  const std::optional<Stamp> stamp = stamp_in(text);
  const double time_s = seconds_of({stamp}, true)[0];
  if (std::isnan(time_s) || stamp->order == Stamp::Order::kEither) {
    return invalid("{} is not a time such as 2024-06-30T14:00", excerpt(text));
  }
  return time_s;
}

std::string time_text(double time_s) {
  if (!(time_s > 2 * kDayS && time_s < kMaxTimeS)) return fmt::format("{} s", time_s);
  return fmt::format("{:%F %T}", fmt::gmtime(static_cast<std::time_t>(time_s)));
}

}  // namespace flotilla::table
