#include "drivers/table/header/data_shape.hpp"

#include <algorithm>
#include <map>

#include "core/quantile.hpp"
#include "drivers/table/cells.hpp"

namespace flotilla::table {

bool is_label(std::string_view cell) { return !is_missing(cell) && !is_reading(cell); }

DataShape::DataShape(const Records& records) {
  const std::size_t sampled = std::min(records.size(), kRowsSampled);
  std::vector<std::vector<bool>> holds_reading(sampled);
  std::map<std::size_t, std::size_t> readings_by_width;
  std::vector<std::size_t> readings_by_column;
  for (std::size_t row = 0; row < sampled; ++row) {
    readings_by_column.resize(std::max(readings_by_column.size(), records.width(row)));
    for (std::size_t column = 0; column < records.width(row); ++column) {
      holds_reading[row].push_back(is_reading(records.cell(row, column)));
      if (!holds_reading[row].back()) continue;
      ++readings_by_column[column];
      ++readings_by_width[records.width(row)];
    }
  }
  if (readings_by_width.empty()) return;
  width = std::ranges::max_element(readings_by_width, {}, [](auto entry) {
            return entry.second;
          })->first;
  const std::size_t most = std::ranges::max(readings_by_column);
  for (std::size_t column = 0; column < width; ++column) {
    if (2 * readings_by_column[column] >= most) numeric.push_back(column);
  }

  std::vector<double> filled_widths;
  for (std::size_t row = 0; row < sampled; ++row) {
    const auto count = std::ranges::count_if(numeric, [&](std::size_t column) {
      return column < records.width(row) && holds_reading[row][column];
    });
    if (2 * count <= std::ssize(numeric)) continue;
    rows.push_back(row);
    filled_widths.push_back(-static_cast<double>(records.filled_width(row)));
    widest = std::max(widest, records.width(row));
  }
  filled_width = static_cast<std::size_t>(-median(std::move(filled_widths)));  // The lower median.
}

}  // namespace flotilla::table
