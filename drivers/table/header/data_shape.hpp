#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "drivers/table/records.hpp"

namespace flotilla::table {

/// Text that is neither a reading nor a way of writing that there is none.
bool is_label(std::string_view cell);

/// What the rows of data look like, judged by the first `kRowsSampled` records.
struct DataShape {
  explicit DataShape(const Records& records);

  std::size_t width = 0;         ///< The usual one; 0 if no row has a reading.
  std::size_t filled_width = 0;  ///< What most rows have, without empty cells at the end.
  std::size_t widest = 0;
  std::vector<std::size_t> numeric;  ///< The columns that mostly hold readings.
  std::vector<std::size_t> rows;     ///< The records that have readings in most of those.
};

}  // namespace flotilla::table
