#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

namespace flotilla::table {

/// Empty, or a usual way of writing that there is no value, such as NA.
bool is_missing(std::string_view cell);

/// The whole cell as a finite number with that decimal mark, '.' or ','. The other mark, a space
/// or an apostrophe may stand between thousands.
std::optional<double> number_in(std::string_view cell, char decimal_mark);
bool is_number(std::string_view cell);

/// Which side of a stated limit the true value lies on, as in "<5" and ">2419.6".
enum class Censoring : std::uint8_t { kNone, kBelow, kAbove };

/// The cell's side, and the rest of the cell.
std::pair<Censoring, std::string_view> split_censoring(std::string_view cell);

/// Degrees, with minutes and seconds or not, and with a sign or a compass letter: 52°20'34.8"N.
struct Angle {
  double degrees = 0;
  char compass = 0;  ///< 'n', 's', 'e' or 'w', if one was written. It is already in the sign.
};
std::optional<Angle> angle_in(std::string_view cell);

/// A date, a time of day, or both, as written.
struct Stamp {
  enum class Order { kNoDate, kKnown, kEither };
  Order order = Order::kNoDate;
  int year = 0;
  int month = 0;  ///< With `kEither`, the second number,
  int day = 0;    ///< and the first.
  double clock_s = 0;
  double zone_s = 0;
  bool may_be_12_hour = false;
};
std::optional<Stamp> stamp_in(std::string_view cell);

inline constexpr double kDayS = 86'400;
/// Since 1970, or since midnight if it has no date. Nothing for a day that does not exist.
std::optional<double> utc_seconds(const Stamp& stamp, bool day_first = true);

/// A number, an angle, a date or a time: what data holds and a header does not.
bool is_reading(std::string_view cell);

}  // namespace flotilla::table
