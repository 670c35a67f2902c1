#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "drivers/table/table.hpp"

namespace flotilla::table {

/// A number of seconds since 1970 is plainly a date between these: 2001 and 2099.
inline constexpr double kEarliestDateS = 1e9;
inline constexpr double kLatestDateS = 4.1e9;

/// One way of reading a table's times.
struct Timeline {
  /// Since 1970 where there are dates; NaN for none. A time with no zone is taken as UTC.
  std::vector<double> times_s;
  std::string assumption = {};  ///< What was taken that the file does not say.
  bool is_12_hour = false;
};

/// The time column, or a date column and a time column: those given, or else found by name.
Result<std::vector<std::size_t>> find_time_columns(const Table& table, const std::string& given,
                                                   std::string_view flag);

/// The same, but the first of several, and none if the table has no times.
std::vector<std::size_t> first_time_columns(const Table& table);

/// The median time from one row to the next that has another. 0 if many rows are out of order.
double usual_step_s(std::span<const double> times_s);

/// Each reading of the times that the file allows, the most literal first.
Result<std::vector<Timeline>> read_timelines(const Table& table,
                                             std::span<const std::size_t> columns,
                                             std::optional<DateOrder> date_order);

/// The literal reading, if the doubt between day and month changes no interval.
Result<Timeline> read_times(const Table& table, std::span<const std::size_t> columns,
                            std::optional<DateOrder> date_order);

/// One time as the user types it: a date with its year first, a time of day, both, or seconds.
Result<double> parse_time(std::string_view text);

/// As 2020-10-06 15:56:02.
std::string time_text(double time_s);

}  // namespace flotilla::table
