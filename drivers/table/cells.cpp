#include "drivers/table/cells.hpp"

#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <string>

#include "core/options.hpp"
#include "core/text.hpp"
#include "drivers/table/text.hpp"

namespace flotilla::table {
namespace {

/// Reads a cell from left to right.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(text) {}

  [[nodiscard]] bool done() const { return rest_.empty(); }
  [[nodiscard]] std::string_view rest() const { return rest_; }

  /// The first of the choices that comes next, or nothing.
  std::string_view take(std::initializer_list<std::string_view> choices) {
    for (const std::string_view choice : choices) {
      if (rest_.starts_with(choice)) return advance(choice.size());
    }
    return {};
  }
  bool skip(std::initializer_list<std::string_view> choices) { return !take(choices).empty(); }
  std::string_view take_any(std::string_view letters) {
    return advance(rest_.find_first_not_of(letters));
  }
  std::string_view digits() { return take_any("0123456789"); }
  std::string_view word() { return take_any("abcdefghijklmnopqrstuvwxyz"); }
  void spaces() { take_any(" "); }
  bool minus() { return !skip({"+"}) && skip({"-", "\u2212"}); }

  /// Digits, and a fraction after either mark.
  std::optional<double> decimal() {
    std::string text(digits());
    if (text.empty()) return std::nullopt;
    if (rest_.size() > 1 && is_digit(rest_[1]) && skip({".", ","})) (text += '.') += digits();
    return number_in(text, '.');
  }

 private:
  std::string_view advance(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view rest_;
};

bool is_digit_at(std::string_view text, std::size_t place) {
  return place < text.size() && is_digit(text[place]);
}

/// Or -1 if it is not a short run of digits.
int small_number(std::string_view digits) {
  const bool fits = !digits.empty() && digits.size() <= 4 && is_digit(digits[0]);
  return fits ? std::stoi(std::string(digits)) : -1;
}

/// From 1, or -1.
int month_named(std::string_view word) {
  constexpr std::array<std::string_view, 12> kMonths = {
      "january", "february", "march",     "april",   "may",      "june",
      "july",    "august",   "september", "october", "november", "december"};
  const auto* month =
      std::ranges::find_if(kMonths, [&](std::string_view name) { return name.starts_with(word); });
  return word.size() < 3 || month == kMonths.end() ? -1
                                                   : static_cast<int>(month - kMonths.begin()) + 1;
}

bool read_date(Cursor& cursor, Stamp& stamp) {
  std::array<std::string_view, 3> parts;
  bool dotted = false;
  for (std::string_view& part : parts) {
    if (&part != parts.data()) dotted = cursor.take_any("-/., ") == ".";
    part = cursor.digits();
    if (part.empty()) part = cursor.word();
  }
  const bool year_first = parts[0].size() == 4 && is_digit(parts[0][0]);
  if (year_first) std::swap(parts[0], parts[2]);
  if (month_named(parts[0]) > 0) std::swap(parts[0], parts[1]);
  const int named = month_named(parts[1]);
  stamp.day = small_number(parts[0]);
  stamp.month = named > 0 ? named : small_number(parts[1]);
  stamp.year = small_number(parts[2]);
  if (stamp.day < 1 || stamp.month < 1 || stamp.day > 31 || stamp.month > 31 || stamp.year < 0)
    return false;
  if (stamp.year < 100) stamp.year += stamp.year < 69 ? 2000 : 1900;  // As POSIX strptime has it.
  stamp.order = year_first || named > 0 || dotted ? Stamp::Order::kKnown : Stamp::Order::kEither;
  return true;
}

bool read_zone(Cursor& cursor, Stamp& stamp) {
  cursor.skip({"z", "utc", "gmt"});
  const std::string_view sign = cursor.take({"+", "-"});
  if (sign.empty()) return true;
  const std::string_view digits = cursor.digits();
  const int number = small_number(digits);
  const int minutes = digits.size() > 2    ? number % 100
                      : cursor.skip({":"}) ? small_number(cursor.digits())
                                           : 0;
  const int hours = digits.size() > 2 ? number / 100 : number;
  stamp.zone_s = (sign == "-" ? -60 : 60) * (hours * 60 + minutes);
  return number >= 0 && minutes >= 0 && hours <= 14;
}

bool read_clock(Cursor& cursor, Stamp& stamp) {
  int hour = small_number(cursor.digits());
  const int minute = cursor.skip({":"}) ? small_number(cursor.digits()) : -1;
  const double second = cursor.skip({":"}) ? cursor.decimal().value_or(-1) : 0;
  if (hour < 0 || hour > 24 || minute < 0 || minute > 59 || second < 0 || second >= 61)
    return false;
  cursor.take_any(" ");
  cursor.skip({"\u202F"});
  const std::string_view half = cursor.take({"am", "pm", "a.m.", "p.m."});
  if (!half.empty() && hour > 12) return false;
  if (!half.empty()) hour = hour % 12 + (half[0] == 'p' ? 12 : 0);
  stamp.may_be_12_hour = half.empty() && hour >= 1 && hour <= 12 && cursor.done();
  stamp.clock_s = hour * 3600 + minute * 60 + second;
  cursor.spaces();
  return read_zone(cursor, stamp);
}

}  // namespace

bool is_missing(std::string_view cell) {
  return cell.size() <= 4 && is_one_of(lower_case(cell), {"", "na", "n/a", "#n/a", "nan", "-nan",
                                                          "null", "none", "nd", "-", "--", "?"});
}

std::optional<double> number_in(std::string_view cell, char decimal_mark) {
  // Nearly every cell is a plain number, which needs no copy.
  double value = 0;
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
  if (error == std::errc{} && end == cell.data() + cell.size() && std::isfinite(value)) {
    const std::size_t point = cell.find('.');
    if (decimal_mark == '.' || point == std::string_view::npos) return value;
    constexpr std::size_t kLeastGroupBytes = 4;
    if (cell.size() - point < kLeastGroupBytes || is_digit_at(cell, point + kLeastGroupBytes))
      return std::nullopt;
  }
  const std::string text = narrowed(cell);
  Cursor cursor(text);
  std::string plain = cursor.minus() ? "-" : "";
  const std::string_view first = cursor.digits();
  plain += first;
  while (cursor.skip({decimal_mark == '.' ? "," : ".", " ", "\u00A0", "\u202F", "'"})) {
    const std::string_view group = cursor.digits();
    if (group.size() != 3 || first.empty() || first.size() > 3 || first[0] == '0')
      return std::nullopt;
    plain += group;
  }
  if (cursor.skip({{&decimal_mark, 1}})) (plain += '.') += cursor.digits();
  if (!cursor.done() && cursor.rest()[0] != 'e' && cursor.rest()[0] != 'E') return std::nullopt;
  const Result<double> number = parse_number(plain += cursor.rest());
  return number ? std::optional(*number) : std::nullopt;
}

bool is_number(std::string_view cell) { return number_in(cell, '.') || number_in(cell, ','); }

std::pair<Censoring, std::string_view> split_censoring(std::string_view cell) {
  Cursor cursor(cell);
  if (cursor.skip({"<=", "<", "≤"})) return {Censoring::kBelow, trimmed(cursor.rest())};
  if (cursor.skip({">=", ">", "≥"})) return {Censoring::kAbove, trimmed(cursor.rest())};
  return {Censoring::kNone, cell};
}

std::optional<Angle> angle_in(std::string_view cell) {
  const std::string text = lower_case(cell);
  Cursor cursor(text);
  std::string_view compass = cursor.take({"n", "s", "e", "w"});
  cursor.spaces();
  const bool minus = cursor.minus();
  double degrees = 0;
  double last = 0;
  int parts = 0;
  for (; parts < 3; ++parts) {
    const std::optional<double> part = cursor.decimal();
    if (!part) break;
    if (parts > 0 && (*part > 60 || last != std::floor(last))) return std::nullopt;
    last = *part;
    degrees += *part / std::pow(60, parts);
    cursor.spaces();
    if (parts == 0) cursor.skip({"°", "º", "˚", "deg", "d", ":", kUnknownLetter});
    if (parts == 1) cursor.skip({"'", "′", "’", "´", ":", kUnknownLetter});
    if (parts == 2) cursor.skip({"\"", "''", "″", "”", kUnknownLetter});
    cursor.spaces();
  }
  if (compass.empty()) compass = cursor.take({"n", "s", "e", "w"});
  if (parts == 0 || !cursor.done() || (minus && (compass == "n" || compass == "e")))
    return std::nullopt;
  return Angle{minus || compass == "s" || compass == "w" ? -degrees : degrees,
               compass.empty() ? '\0' : compass[0]};
}

bool is_reading(std::string_view cell) {
  return is_number(split_censoring(cell).second) || angle_in(cell) || stamp_in(cell);
}

std::optional<double> utc_seconds(const Stamp& stamp, bool day_first) {
  const double clock_s = stamp.clock_s - stamp.zone_s;
  if (stamp.order == Stamp::Order::kNoDate) return clock_s;
  const bool swap = stamp.order == Stamp::Order::kEither && !day_first;
  const auto date = std::chrono::year(stamp.year) / (swap ? stamp.day : stamp.month) /
                    (swap ? stamp.month : stamp.day);
  if (!date.ok()) return std::nullopt;
  return clock_s +
         kDayS * static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
}

std::optional<Stamp> stamp_in(std::string_view cell) {
  const std::string text = lower_case(cell);
  Cursor cursor(text);
  Stamp stamp;
  if (text.find(':') > 2) {
    if (!read_date(cursor, stamp)) return std::nullopt;
    if (cursor.done()) return stamp;
    cursor.take_any("t, _");
  }
  return read_clock(cursor, stamp) && cursor.done() ? std::optional(stamp) : std::nullopt;
}

}  // namespace flotilla::table
