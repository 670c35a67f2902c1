#include "app/config/placed_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "app/config/censored.hpp"
#include "drivers/table/columns.hpp"

namespace flotilla {

PlacedTable::PlacedTable(SampleFile file, Table table, SampleRows rows)
    : file_(std::move(file)),
      path_(file_.path.string()),
      table_(std::move(table)),
      rows_(std::move(rows)) {
  note_positions();
}

void PlacedTable::note_positions() {
  positions_.clear();
  for (const SampleRows::Row& row : rows_.rows) positions_.push_back(row.sample.position);
}

Result<PlacedTable> PlacedTable::read(const SampleFile& file, const WaterMap& water) {
  const std::string path = file.path.string();
  Table table = FLOTILLA_TRY(read_table(file));
  SampleFile places = file;
  places.values.clear();
  SampleRows rows = FLOTILLA_TRY(sample_rows(table, places));
  FLOTILLA_TRY(in_context(path, move_to_frame(rows, water.spec().origin)));
  PlacedTable placed(file, std::move(table), std::move(rows));
  if (std::ranges::none_of(placed.positions_, [&](Point place) { return water.is_water(place); }))
    return invalid("{}: no row lies on the map; check its position columns and crs", path);
  return placed;
}

bool PlacedTable::has(const std::string& column) const {
  return table::find_column(table_, column, "").has_value();
}

bool PlacedTable::is_blank(const std::string& column) const {
  const auto numbers = table::find_column(table_, column, "").and_then([&](std::size_t index) {
    return table::read_numbers(table_, index, file_.decimal_mark);
  });
  return numbers && std::ranges::all_of(*numbers, [](double value) { return std::isnan(value); });
}

Result<std::vector<double>> PlacedTable::numbers(const std::string& column) {
  if (!has(column)) return invalid("{} has no column '{}'; {}", path_, column, listing());
  SampleFile file = file_;
  file.values = {column};
  file.reads_censored = true;
  // The reader knows what stands for no value, and says why for each row that has none.
  const SampleRows read = FLOTILLA_TRY(sample_rows(table_, file));
  std::vector<double> by_index(table_.size(), NAN);
  for (const SampleRows::Row& row : read.rows) by_index[row.index] = value_to_fit(row, 0);
  std::vector<double> values;
  for (const SampleRows::Row& row : rows_.rows) {
    values.push_back(by_index[row.index]);
    const auto gap = std::ranges::lower_bound(read.skipped, row.line, {}, &SkippedRow::line);
    if (std::isnan(values.back()) && gap != read.skipped.end())
      rows_.skipped.push_back({row.line, gap->reason, true});
  }
  if (std::ranges::all_of(values, [](double value) { return std::isnan(value); }))
    return invalid("{}: no row that is used has a number for '{}'", path_, column);
  return values;
}

void PlacedTable::skip_repeats() {
  std::map<std::pair<double, double>, int> first_lines;
  rows_.skip_if([&](const SampleRows::Row& row) {
    const auto [x, y] = row.sample.position;
    const auto [first, is_new] = first_lines.try_emplace({x, y}, row.line);
    return is_new ? "" : fmt::format("it is at the same place as line {}", first->second);
  });
  note_positions();
}

std::string PlacedTable::listing() const { return table::listing(table_); }

std::string PlacedTable::account(std::size_t used, const std::string& what) const {
  constexpr std::size_t kMostListed = 10;
  std::string text = fmt::format(
      "{}: {} {}; {} rows skipped\n", path_, used, what,
      positions_.size() - used + std::ranges::count(rows_.skipped, false, &SkippedRow::partly));
  for (const std::string& note : rows_.notes) text += fmt::format("  {}\n", note);
  for (std::size_t i = 0; i < std::min(rows_.skipped.size(), kMostListed); ++i)
    text += fmt::format("  line {}: {}\n", rows_.skipped[i].line, rows_.skipped[i].reason);
  if (rows_.skipped.size() > kMostListed)
    text += fmt::format("  and {} more\n", rows_.skipped.size() - kMostListed);
  return text;
}

}  // namespace flotilla
