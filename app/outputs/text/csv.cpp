#include "app/outputs/text/csv.hpp"

#include <fmt/core.h>

#include <cmath>
#include <iomanip>
#include <sstream>

namespace flotilla {

std::string csv_text(std::string_view text) {
  std::string cell = (text.find_first_of("=+-@\t\r") == 0 ? "'" : "") + std::string(text);
  if (cell.find_first_of(",;\"\r\n") == std::string::npos) return cell;
  std::ostringstream quoted;
  quoted << std::quoted(cell, '"', '"');
  return quoted.str();
}

std::string csv_number(double value) { return std::isnan(value) ? "" : fmt::format("{}", value); }

}  // namespace flotilla
