#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace flotilla::table {

/// A unit that can be converted. In the base unit of its kind, a value is `scale * value + offset`.
struct Unit {
  /// The base units are µS/cm, mg/L, metres and °C.
  enum class Kind : std::uint8_t { kConductivity, kConcentration, kLength, kTemperature };
  Kind kind = Kind::kLength;
  double scale = 1;
  double offset = 0;

  bool operator==(const Unit&) const = default;
};

/// The unit that the whole text spells, in any case and punctuation.
std::optional<Unit> unit_named(std::string_view text);
/// The unit in a column's name, as in "SpCond µS/cm".
std::optional<Unit> unit_in_name(std::string_view name);

/// Whether the text is a unit of any kind or the layout of a date, and no more.
bool looks_like_unit(std::string_view text);

}  // namespace flotilla::table
