#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/result.hpp"

namespace flotilla::table {

/// Rows of text cells, packed into one string. Empty rows are left out.
class Records {
 public:
  void add_cell(std::string_view text);
  void end_row(int line);

  [[nodiscard]] std::size_t size() const { return rows_.size(); }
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

/// How many rows are looked at to work out a file's layout.
inline constexpr std::size_t kRowsSampled = 500;

/// Splits CSV text. `separator` 0 takes the one on a "sep=" line, or that which yields most
/// numbers.
Result<Records> split_records(std::string_view text, char separator);

}  // namespace flotilla::table
