#include "drivers/table/table.hpp"

#include <algorithm>
#include <utility>

#include "core/text.hpp"
#include "drivers/table/cells.hpp"
#include "drivers/table/text.hpp"

namespace flotilla {

Table::Table(table::Sheet sheet, const TableFormat& format)
    : sheet_(std::move(sheet)), settings_(format.settings) {
  if (sheet_.crs.empty() || format.crs == "local") sheet_.crs = format.crs;
}

std::optional<std::string> Table::fault(std::size_t row) const {
  if (!sheet_.row_shape) return std::nullopt;
  const std::string_view first = cell(row, 0);
  if ((first.starts_with('#') && first.find_first_of("!?/") == std::string_view::npos &&
       (first.size() == 1 || !table::is_digit(first[1]))) ||
      first.starts_with("//")) {
    return "it is a comment";
  }
  const std::vector<std::size_t>& numeric = sheet_.row_shape->numeric_columns;
  const auto words = std::ranges::count_if(numeric, [&](std::size_t column) {
    const std::string_view text = cell(row, column);
    return !table::is_missing(text) && table::is_letter(text[0]) && !table::is_reading(text);
  });
  if (words > 1 && 2 * words >= std::ssize(numeric)) return "it is a note";
  const std::size_t record = sheet_.first_row + row;
  const std::size_t filled = sheet_.records.filled_width(record);
  if (filled > names().size() || sheet_.records.width(record) < sheet_.row_shape->least_width)
    return fmt::format("it has {} cells where {} are expected", filled, names().size());
  if (!first.empty() && table::is_letter(first[0]) &&
      table::is_one_of(lower_case(first.substr(0, first.find(':'))),
                       {"total", "totals", "sum", "mean", "average", "median", "min", "max"})) {
    return fmt::format("it is a summary, {}", table::excerpt(first));
  }
  return std::nullopt;
}

}  // namespace flotilla
