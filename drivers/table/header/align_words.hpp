#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace flotilla::table {

/// For a table whose cells are separated by blanks, which a name such as "deg C" may hold too.
class WordAligner {
 public:
  /// `data_lines` show where on a line each of the `width` columns lies.
  WordAligner(std::size_t width, std::span<const std::string_view> data_lines);

  /// One cell for each column, or none if the line's words cannot be shared out beyond doubt.
  /// With `may_have_gaps`, a column may have no word, as where it has no unit.
  [[nodiscard]] std::vector<std::string> cells(std::string_view line, bool may_have_gaps) const;

 private:
  struct Extent {
    std::size_t begin;
    std::size_t end;
  };
  struct Placed {
    std::size_t column;
    std::string_view text;
  };
  static Extent extent_of(std::string_view line, std::string_view text);
  [[nodiscard]] std::vector<Placed> place(std::string_view line, std::string_view phrase) const;
  [[nodiscard]] std::vector<std::string> by_position(std::string_view line,
                                                     bool may_have_gaps) const;

  std::size_t width_;
  std::vector<Extent> extents_;  ///< Empty unless the data is lined up with spaces.
};

}  // namespace flotilla::table
