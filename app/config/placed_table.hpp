#pragma once

#include <string>
#include <vector>

#include "core/water/water_map.hpp"
#include "drivers/table/read_samples.hpp"

namespace flotilla {

/// How to read `path`, by the keys that every table in that section of a mission file has.
template <class Keys>
Result<SampleFile> table_file(const std::string& path, const Keys& keys,
                              const std::string& section) {
  SampleFile file{.path = path,
                  .position = {keys.x(), keys.y()},
                  .format = {.encoding = keys.encoding(),
                             .crs = keys.crs(),
                             .settings = SettingNames::of_section(section)}};
  if (keys.has_header_line()) file.format.header_line = static_cast<int>(keys.header_line());
  file.decimal_mark = FLOTILLA_TRY(decimal_mark_named(keys.decimal(), file.format.settings));
  return file;
}

/// A table that a mission names, whose rows are places on its map.
class PlacedTable {
 public:
  /// `file` gives the path and how to find positions. Its `values` are the columns that may be
  /// asked for, which choose the rows of a boat's log. Fails unless some row lies on the map.
  static Result<PlacedTable> read(const SampleFile& file, const WaterMap& water);

  /// In the map's frame.
  [[nodiscard]] const Path& positions() const { return positions_; }
  [[nodiscard]] bool has(const std::string& column) const;
  /// Whether it has the column, with no number in it.
  [[nodiscard]] bool is_blank(const std::string& column) const;
  /// A value for each position, or NaN. Fails if there is no such column, or no number in it.
  Result<std::vector<double>> numbers(const std::string& column);

  /// Leaves out each row at the same place as an earlier one.
  void skip_repeats();
  [[nodiscard]] std::string listing() const;
  /// That so many rows are `used` as `what`, and which rows and values were not, and why.
  [[nodiscard]] std::string account(std::size_t used, const std::string& what) const;
  [[nodiscard]] bool is_whole() const { return rows_.skipped.empty(); }

 private:
  PlacedTable(SampleFile file, Table table, SampleRows rows);
  void note_positions();

  SampleFile file_;
  std::string path_;
  Table table_;
  SampleRows rows_;
  Path positions_;
};

}  // namespace flotilla
