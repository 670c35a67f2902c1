#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/result.hpp"

namespace flotilla::table {

inline constexpr std::size_t kMaxRows = 10'000'000;
inline constexpr std::size_t kMaxColumns = 10'000;
/// How many rows are looked at to work out a file's layout.
inline constexpr std::size_t kRowsSampled = 500;

/// Rows of text cells, packed into one string. Empty rows are left out.
class Records {
 public:
  void add_cell(std::string_view text);
  /// In the shortest form that reads back the same. NaN is an empty cell.
  void add_number(double number);
  void end_row(int line);
  /// Fails once the rows or their cells are past the limits, which hold for every format.
  [[nodiscard]] Result<> check_size() const;

  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  [[nodiscard]] std::size_t cell_count() const { return starts_.size() - 1; }
  /// Where the row starts in its file, from 1.
  [[nodiscard]] int line(std::size_t row) const { return rows_[row].line; }
  [[nodiscard]] std::size_t width(std::size_t row) const {
    return rows_[row].end - rows_[row].first;
  }
  /// The width without empty cells at the end.
  [[nodiscard]] std::size_t filled_width(std::size_t row) const;
  /// Empty past the end of the row.
  [[nodiscard]] std::string_view cell(std::size_t row, std::size_t column) const;

 private:
  struct Row {
    std::uint32_t first = 0;
    std::uint32_t end = 0;
    int line = 0;
  };
  std::string text_;
  std::vector<std::uint32_t> starts_ = {0};  ///< Of each cell, and of the next to come.
  std::vector<Row> rows_;
};

/// The double that is written as this float is: 3.08, and not 3.0799999237.
double as_written(float number);

}  // namespace flotilla::table
