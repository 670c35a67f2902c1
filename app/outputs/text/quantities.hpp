#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "core/point.hpp"

// Numbers as a reader wants them. A NaN is the empty string.

namespace flotilla {

/// To so many significant digits, but with no exponent from a millionth to a thousand million.
std::string rounded(double value, int digits = 3);
/// Empty for "1", which is how the CF conventions mark a quantity that has no unit.
inline std::string unit_text(std::string_view unit) { return std::string(unit == "1" ? "" : unit); }
/// "7.25 mg/L"
std::string with_unit(const std::string& number, std::string_view unit);
/// With enough decimals that only a perfect fit reads as 1.
std::string r2_text(double r2);
std::string percent_text(double share);
/// "1 boat", "2 boats"
std::string counted(std::size_t count, std::string_view noun);
/// "0:30:00", as the page's clock shows it.
std::string clock_text(double time_s);
/// "47.59507° N, 87.48700° W", or local metres where there is no origin.
std::string place_text(Point place, std::optional<LonLat> origin);

/// Square metres, hectares or square kilometres, whichever suits the whole area.
class AreaUnit {
 public:
  explicit AreaUnit(double whole_m2);

  [[nodiscard]] std::string number(double area_m2) const { return rounded(area_m2 / size_m2_); }
  [[nodiscard]] std::string text(double area_m2) const { return with_unit(number(area_m2), name_); }

 private:
  double size_m2_ = 1;
  std::string_view name_ = "m²";
};

}  // namespace flotilla
