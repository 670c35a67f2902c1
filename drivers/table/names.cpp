#include "drivers/table/names.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/text.hpp"
#include "drivers/table/text.hpp"

namespace flotilla::table {
namespace {

std::string key_of(std::string_view name) { return fmt::to_string(fmt::join(words_of(name), "")); }

std::string ascii_key_of(std::string_view name) {
  std::string ascii(name);
  std::erase_if(ascii, [](unsigned char letter) { return letter >= 0x80; });
  return key_of(ascii);
}

/// The place of the mark before a name's field, which is not that of "PM2.5" or of "(hh:mm)".
std::size_t field_mark(std::string_view name) {
  const std::size_t mark = name.substr(0, name.find_first_of(" (")).find_last_of(".:");
  const bool has_field = mark != std::string_view::npos && mark + 1 < name.size() &&
                         !is_digit(name[mark + 1]) && (name[mark] == ':' || name[mark + 1] != ' ');
  return has_field ? mark : std::string_view::npos;
}

std::string_view bracketed_unit(std::string_view name) {
  const std::size_t open = name.find_first_of("([");
  if (open == std::string_view::npos) return {};
  return name.substr(open, name.find_first_of(")]", open) - open);
}

}  // namespace

std::string_view bare_name(std::string_view name) {
  const std::size_t dash = name.rfind('-');
  constexpr int kSerialDigits = 5;
  if (dash != std::string_view::npos &&
      std::ranges::count_if(name.substr(dash), is_digit) >= kSerialDigits) {
    name = name.substr(0, dash);
  }
  return name.substr(0, name.find_first_of("(["));
}

std::string_view field_of(std::string_view name) { return name.substr(field_mark(name) + 1); }

std::string_view group_of(std::string_view name) { return name.substr(0, field_mark(name) + 1); }

NameMatch match_name(std::string_view given, std::string_view name) {
  if (name == given) return NameMatch::kExact;
  const std::string key = key_of(given);
  if (key.empty()) return NameMatch::kNone;
  if (key_of(name) == key) return NameMatch::kSameWords;
  if (name.find(kUnknownLetter) != std::string_view::npos &&
      (ascii_key_of(name) == ascii_key_of(given) ||
       ascii_key_of(bare_name(name)) == ascii_key_of(given))) {
    return NameMatch::kSameAsciiWords;
  }
  if (key_of(bare_name(name)) == key) return NameMatch::kWithoutUnit;
  if (is_digit(key[0])) return NameMatch::kNone;  // It is a column's number.
  if (key_of(bare_name(field_of(name))) == key) return NameMatch::kField;
  const std::vector<std::string> words = words_of(given);
  const auto begins = [&](std::string_view text) {
    const std::vector<std::string> all = words_of(text);
    return std::ranges::mismatch(words, all).in1 == words.end();
  };
  if (begins(name)) return NameMatch::kFirstWords;
  if (begins(field_of(name))) return NameMatch::kFirstWordsOfField;
  return key_of(bracketed_unit(name)) == key ? NameMatch::kUnit : NameMatch::kNone;
}

bool may_name(std::string_view given, std::string_view name, std::size_t column) {
  return std::ranges::any_of(split(given, ','), [&](std::string_view part) {
    return trimmed(part) == std::to_string(column + 1) ||
           match_name(trimmed(part), name) != NameMatch::kNone;
  });
}

bool is_quality_word(std::string_view word) {
  return is_one_of(word, {"qc", "qa", "qaqc", "qf", "qv", "qual", "quality", "flag", "flags",
                          "qflag", "qcflag", "qartod"});
}

bool names_quality(std::string_view name) {
  return std::ranges::any_of(words_of(name), is_quality_word);
}

std::optional<Axis> axis_named(std::string_view name) {
  constexpr std::size_t kLongestName = 80;
  if (name.size() > kLongestName) return std::nullopt;
  std::vector<std::string> words = words_of(name);
  if (words.empty() || has_any(words, {"err", "error", "sd", "std", "acc", "accuracy", "dir", "ref",
                                       "hemisphere", "velocity", "speed", "qc", "flag"})) {
    return std::nullopt;
  }
  if (has_any(words, {"lon", "long", "lng", "longitude", "longitud", "longitudine", "längengrad",
                      "gpslon", "gpslongitude", "decimallongitude"}))
    return Axis::kLongitude;
  if (has_any(words, {"lat", "latitude", "latitud", "latitudine", "breitengrad", "gpslat",
                      "gpslatitude", "decimallatitude"}))
    return Axis::kLatitude;
  if (has_any(words, {"easting", "rechtswert"})) return Axis::kEast;
  if (has_any(words, {"northing", "hochwert"})) return Axis::kNorth;
  // Alone, since "local_linear_x" is no position.
  words = words_of(bare_name(name));
  std::erase_if(words, [](const std::string& word) {
    return is_one_of(word, {"m", "deg", "utm", "coord", "coordinate", "pos", "position", "point"});
  });
  if (words.size() == 1 && is_one_of(words[0], {"x", "east"})) return Axis::kEast;
  if (words.size() == 1 && is_one_of(words[0], {"y", "north"})) return Axis::kNorth;
  return std::nullopt;
}

}  // namespace flotilla::table
