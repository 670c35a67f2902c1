#pragma once

#include <string>
#include <string_view>

namespace flotilla {

/// Quoted if need be, and with a "'" in front if a spreadsheet would take it for a formula.
std::string csv_text(std::string_view text);

/// The shortest spelling that reads back as the same number; empty for NaN.
std::string csv_number(double value);

}  // namespace flotilla
