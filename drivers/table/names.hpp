#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

// What a column's name says.
namespace flotilla::table {

/// Without a unit in brackets, or a serial number as in "pH-18A105002".
std::string_view bare_name(std::string_view name);

/// The "Depth" of "SONR.Depth" or "gpxx:Depth", and the "SONR"; all of a plain name, and nothing.
std::string_view field_of(std::string_view name);
std::string_view group_of(std::string_view name);

/// The ways in which what the user gave can stand for a name, from the strictest.
enum class NameMatch : std::uint8_t {
  kExact,
  kSameWords,
  kSameAsciiWords,  ///< The name has a letter that could not be decoded.
  kWithoutUnit,
  kField,
  kFirstWords,
  kFirstWordsOfField,
  kUnit,
  kNone
};
NameMatch match_name(std::string_view given, std::string_view name);

/// Whether one of the comma-separated names or numbers in `given` may stand for that column.
bool may_name(std::string_view given, std::string_view name, std::size_t column);

/// Whether the name is that of a column of quality flags, such as "sal_qc" or "Flag".
bool names_quality(std::string_view name);
bool is_quality_word(std::string_view word);

enum class Axis : std::uint8_t { kLongitude, kLatitude, kEast, kNorth };

/// The coordinate that a column's name plainly stands for.
std::optional<Axis> axis_named(std::string_view name);

}  // namespace flotilla::table
