#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "drivers/table/cells.hpp"
#include "drivers/table/table.hpp"

namespace flotilla::table {

/// Spreadsheets count days from the end of 1899.
inline constexpr double kSpreadsheetDay1970 = 25'569;
inline bool may_be_spreadsheet_day(double number) {
  return number > kSpreadsheetDay1970 && number < 3 * kSpreadsheetDay1970;
}

using Stamps = std::vector<std::optional<Stamp>>;

/// The cell's stamp, also where it is packed into digits, as 20240614130500 is. Forms that could
/// be plain numbers count only under a header that names them, such as "Date" or "HHMMSS".
std::optional<Stamp> stamp_under(std::span<const std::string> header, std::string_view cell);

/// A stamp for each row, from one column or from a date column and a time column. A zone in the
/// header, as in "Time (GMT-04:00)", holds for cells that have none.
Stamps read_stamps(const Table& table, std::span<const std::size_t> columns);

}  // namespace flotilla::table
