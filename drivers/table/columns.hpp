#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "drivers/table/table.hpp"

namespace flotilla::table {

/// The column that the user means by `given`: its name, whatever the case and punctuation, with
/// or without its unit or serial number; or its number, from 1. Errors mention `flag`.
Result<std::size_t> find_column(const Table& table, std::string_view given, std::string_view flag);

struct NamedColumn {
  std::size_t index = 0;
  std::string name;  ///< As the user wrote it, unless that was a number.
};

/// Each of `given` is one column, or several with commas between.
Result<std::vector<NamedColumn>> find_columns(const Table& table,
                                              std::span<const std::string> given,
                                              std::string_view flag);

/// "1 'lon', 2 'lat'", for a message.
std::string listing(const Table& table, std::span<const std::size_t> columns);
std::string listing(const Table& table);

/// A column's numbers, NaN where a cell holds none. The column's other cells tell whether 1,234
/// has a decimal mark or a thousands mark; where they do not, `decimal_mark` must.
/// With `with_limits`, a censored cell such as "<5" gives its limit.
Result<std::vector<double>> read_numbers(const Table& table, std::size_t column, char decimal_mark,
                                         bool with_limits = false);

/// What to give to a flag to choose that column: its name where that is safe, else its number.
std::string flag_value(const Table& table, std::size_t column);

/// Why that cell gave no value.
std::string why_unread(const Table& table, std::size_t row, std::size_t column,
                       std::string_view expected);

}  // namespace flotilla::table
