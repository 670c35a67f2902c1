#include "drivers/table/formats/named_cells.hpp"

#include <algorithm>

#include "drivers/table/text.hpp"

namespace flotilla::table {
namespace {

constexpr std::size_t kMaxNames = 1000;

}  // namespace

void NamedCells::set(std::string_view name, std::string_view text) {
  std::string cell(text);
  std::ranges::replace(cell, '\n', ' ');
  if (trimmed(cell).empty() || sheet.names.size() > kMaxNames) return;
  const std::size_t column = std::ranges::find(sheet.names, name) - sheet.names.begin();
  if (column == sheet.names.size()) sheet.names.emplace_back(name);
  if (name == time_name_) sheet.time_column = column;
  cells_.resize(std::max(cells_.size(), column + 1));
  if (cells_[column].empty()) cells_[column] = trimmed(cell);
}

void NamedCells::end_row(int number) {
  for (const std::string& cell : cells_) sheet.records.add_cell(cell);
  sheet.records.end_row(number);
  cells_.clear();
}

Result<> NamedCells::check() const {
  if (sheet.names.size() > kMaxNames)
    return invalid("has over {} kinds of value in its points", kMaxNames);
  return sheet.records.check_size();
}

}  // namespace flotilla::table
