#pragma once

#include <span>
#include <string>
#include <vector>

#include "drivers/table/table.hpp"

namespace flotilla::table {

/// For each row, which condition it fails, or nothing if it meets them all. A condition is a
/// column, one of = != < <= > >=, and a number or a time; = and != also take text, in any case.
Result<std::vector<std::string>> unmet_conditions(const Table& table,
                                                  std::span<const std::string> conditions,
                                                  char decimal_mark,
                                                  std::optional<DateOrder> date_order);

}  // namespace flotilla::table
