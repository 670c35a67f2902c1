#include "core/model/parameter_traits.hpp"

#include <algorithm>
#include <cctype>
#include <initializer_list>
#include <numbers>
#include <string>
#include <vector>

#include "core/point.hpp"

namespace flotilla {
namespace {

/// In lower case. "WindDir_deg" has three.
std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words(1);
  unsigned char before = ' ';
  for (const unsigned char letter : text) {
    if (std::isalpha(letter) == 0 || (std::isupper(letter) != 0 && std::islower(before) != 0))
      words.emplace_back();
    if (std::isalpha(letter) != 0) words.back() += static_cast<char>(std::tolower(letter));
    before = letter;
  }
  return words;
}

}  // namespace

double direction_period(std::string_view name_and_unit) {
  const std::vector<std::string> words = words_of(name_and_unit);
  const auto has_any = [&](std::initializer_list<std::string_view> wanted) {
    return std::ranges::find_first_of(words, wanted) != words.end();
  };
  const bool names_one = has_any({"dir", "direction", "wdir", "winddir", "cdir", "heading", "hdg",
                                  "bearing", "azimuth", "course", "cog", "yaw"});
  if (!names_one || has_any({"rate", "sd", "std", "spread", "error", "speed"})) return 0;
  return has_any({"rad", "radian", "radians"}) ? 2 * std::numbers::pi : 360;
}

double mean_direction(std::span<const double> values, double period) {
  const double rad_per_unit = 2 * std::numbers::pi / period;
  Point sum;
  for (const double value : values) {
    if (std::isfinite(value)) sum = sum + unit_vector(value * rad_per_unit);
  }
  return angle_rad(sum) / rad_per_unit;
}

}  // namespace flotilla
