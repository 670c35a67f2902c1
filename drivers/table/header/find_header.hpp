#pragma once

#include <optional>
#include <span>
#include <string>

#include "drivers/table/sheet.hpp"

namespace flotilla::table {

struct HeaderSearch {
  const TableFormat& format;
  char separator = 0;  ///< A space for blanks, and 0 for a grid of cells.
  std::span<const std::string> lines =
      {};  ///< The file's first lines, where blanks separate cells.
};

/// Finds the names, the units and the first row of data among rows that may begin with a preamble.
/// Names are used only if they line up with the data. Otherwise the columns have only numbers, and
/// `Sheet::header_fault` says why.
Result<Sheet> find_header(Records records, const HeaderSearch& search);

}  // namespace flotilla::table
