#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "drivers/table/records.hpp"
#include "drivers/table/setting_names.hpp"

namespace flotilla {

enum class DateOrder : std::uint8_t { kDayFirst, kMonthFirst };

/// What a file cannot say about itself. Each is worked out when it is left empty.
struct TableFormat {
  std::string encoding = {};
  char separator = 0;
  std::optional<int> header_line = {};  ///< 0 for none.
  std::string crs = {};                 ///< Or "local", for plain metres.

  /// The columns that will be used, as the user gave them. A log of messages has a row for each
  /// message that holds one of `values`, with the latest of `others` beside it. With no `values`,
  /// its rows are its position fixes.
  std::vector<std::string> values = {};
  std::vector<std::string> others = {};

  SettingNames settings = {};
};

namespace table {

/// What the rows of data look like, in a table where people may have written other rows too.
struct RowShape {
  std::size_t least_width = 0;  ///< A shorter row has lost a cell.
  /// Where blanks separate the cells, a row with words in half of these columns is a note.
  std::vector<std::size_t> numeric_columns = {};
};

/// What the reader of each format makes of a file.
struct Sheet {
  Records records = {};
  std::vector<std::string> names = {};
  std::size_t first_row = 0;  ///< The first record of data.
  std::string crs = {};       ///< If the file names one.
  std::vector<std::string> notes = {};

  // For a table whose header had to be found.
  std::optional<RowShape> row_shape = {};
  bool has_names = true;
  std::string header_fault = {};  ///< Why the line that looks like a header is not used as one.

  // Where the format itself says so.
  std::optional<std::array<std::size_t, 2>> position_columns = {};  ///< x and y.
  std::optional<std::size_t> time_column = {};
  std::vector<double> nodata = {};

  bool is_message_log = false;
  /// Where only some columns are loaded: the place of each in a record, or `kNotLoaded`.
  std::vector<std::size_t> slots = {};
  static constexpr std::size_t kNotLoaded = kMaxColumns + 1;
};

}  // namespace table
}  // namespace flotilla
