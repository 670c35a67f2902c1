#include "app/outputs/text/quantities.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/water/local_frame.hpp"

namespace flotilla {

std::string rounded(double value, int digits) {
  constexpr double kSmallestPlain = 1e-6;
  constexpr double kLargestPlain = 1e9;
  if (std::isnan(value)) return "";
  const double size = std::abs(value);
  if (size == 0) return "0";
  if (size < kSmallestPlain || size >= kLargestPlain) return fmt::format("{:.{}g}", value, digits);
  const int decimals = std::max(0, digits - 1 - static_cast<int>(std::floor(std::log10(size))));
  std::string text = fmt::format("{:.{}f}", value, decimals);
  if (decimals > 0) text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::string with_unit(const std::string& number, std::string_view unit) {
  return number.empty() || unit_text(unit).empty() ? number : fmt::format("{} {}", number, unit);
}

std::string r2_text(double r2) {
  constexpr double kFewestDecimals = 3;
  constexpr double kMostDecimals = 9;
  if (std::isnan(r2)) return "";
  // Two digits of 1 - R² are shown.
  const double wanted = r2 < 1 ? 1 - std::floor(std::log10(1 - r2)) : 0;
  return fmt::format("{:.{}f}", r2,
                     static_cast<int>(std::clamp(wanted, kFewestDecimals, kMostDecimals)));
}

std::string percent_text(double share) {
  return std::isnan(share) ? "" : fmt::format("{:.0f}%", 100 * share);
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string clock_text(double time_s) {
  const auto whole_s = static_cast<long>(std::abs(time_s));
  return fmt::format("{}{}:{:02}:{:02}", time_s <= -1 ? "-" : "", whole_s / 3600, whole_s / 60 % 60,
                     whole_s % 60);
}

std::string place_text(Point place, std::optional<LonLat> origin) {
  if (!origin) return fmt::format("x {:.0f} m, y {:.0f} m", place.x, place.y);
  const auto [lon, lat] = to_lon_lat(*origin, place);
  return fmt::format("{:.5f}° {}, {:.5f}° {}", std::abs(lat), lat < 0 ? 'S' : 'N', std::abs(lon),
                     lon < 0 ? 'W' : 'E');
}

AreaUnit::AreaUnit(double whole_m2) {
  constexpr double kHectareM2 = 1e4;
  constexpr double kSquareKilometreM2 = 1e6;
  if (whole_m2 < kHectareM2) return;
  size_m2_ = whole_m2 < kSquareKilometreM2 ? kHectareM2 : kSquareKilometreM2;
  name_ = whole_m2 < kSquareKilometreM2 ? "ha" : "km²";
}

}  // namespace flotilla
