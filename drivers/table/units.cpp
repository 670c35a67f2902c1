#include "drivers/table/units.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "drivers/table/text.hpp"

namespace flotilla::table {
namespace {

struct Spellings {
  std::string_view keys;  ///< Without punctuation, each between spaces.
  Unit unit;
};

using enum Unit::Kind;
constexpr Spellings kUnits[] = {
    {" uscm us umho umhocm umhoscm microsiemenscm ", {kConductivity}},
    {" mscm mmho mmhocm mmhoscm dsm ", {kConductivity, 1e3}},
    {" msm ", {kConductivity, 10}},
    {" sm ", {kConductivity, 1e4}},
    {" mgl gm3 ppm ", {kConcentration}},
    {" ugl mgm3 ppb ", {kConcentration, 1e-3}},
    {" ngl ", {kConcentration, 1e-6}},
    {" gl ", {kConcentration, 1e3}},
    {" m meter meters metre metres ", {kLength}},
    {" cm ", {kLength, 0.01}},
    {" mm ", {kLength, 0.001}},
    {" ft feet foot ", {kLength, 0.3048}},
    {" in inch inches ", {kLength, 0.0254}},
    {" c degc celsius degreec degreesc degreecelsius degreescelsius ", {kTemperature}},
    {" f degf fahrenheit degreef degreesf ", {kTemperature, 5.0 / 9, -160.0 / 9}},
    {" k kelvin ", {kTemperature, 1, -273.15}}};

/// Words of other units, and of the layouts of dates and times.
constexpr std::string_view kOtherWords =
    " % %sat sat saturation deg degree degrees dd north east units unit su ppt psu pss ntu fnu ftu"
    " rfu qsu mv v volt volts ma l ml ug mg kg umol mmol mol cells s sec secs seconds ms min h hr"
    " bar dbar db mbar hpa kpa pa psi psia psig mmhg inhg knots kn kt km utc gmt ts rn d y yy yyyy"
    " hh ss mmddyy ddmmyy yymmdd yyyymmdd hhmmss hhmm m3 m2 ";

bool is_listed(std::string_view key, std::string_view keys) {
  return !key.empty() && keys.find(fmt::format(" {} ", key)) != std::string_view::npos;
}

/// With "u" for the micro sign, and for one that was lost in decoding.
std::vector<std::string> unit_words(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const bool is_lost = text.starts_with(kUnknownLetter);
    const bool is_micro = text.starts_with("\u00B5") || text.starts_with("\u03BC");
    plain += is_lost || is_micro ? 'u' : text[0];
    text.remove_prefix(is_lost ? kUnknownLetter.size() : is_micro ? 2 : 1);
    if (is_lost && (text.starts_with('C') || text.starts_with('F')))
      plain.back() = ' ';  // It was °.
  }
  return words_of(plain);
}

std::optional<Unit> unit_of(std::span<const std::string> words) {
  const std::string key = fmt::to_string(fmt::join(words, ""));
  for (const auto& [keys, unit] : kUnits) {
    if (is_listed(key, keys)) return unit;
  }
  return std::nullopt;
}

constexpr std::size_t kLongestUnit = 80;

}  // namespace

std::optional<Unit> unit_named(std::string_view text) {
  // The reference temperature in "uS/cm @25C" is no part of the unit.
  return unit_of(unit_words(text.substr(0, std::min(text.find('@'), kLongestUnit))));
}

std::optional<Unit> unit_in_name(std::string_view name) {
  const std::vector<std::string> words = unit_words(name.substr(0, kLongestUnit));
  for (const std::size_t length : {2, 1}) {
    for (std::size_t first = 1; first + length <= words.size(); ++first) {
      if (const auto unit = unit_of(std::span(words).subspan(first, length))) return unit;
    }
  }
  return std::nullopt;
}

bool looks_like_unit(std::string_view text) {
  if (text.size() > kLongestUnit) return false;
  if (text.starts_with('[') || text.starts_with('(')) return true;
  const std::vector<std::string> words = unit_words(text);
  if (words.size() == 1 && words[0] == "y") return false;  // It is a coordinate.
  return !words.empty() && std::ranges::all_of(words, [](const std::string& word) {
    return is_listed(word, kOtherWords) || unit_of({&word, 1});
  });
}

}  // namespace flotilla::table
