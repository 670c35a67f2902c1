#include "drivers/table/time/stamps.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cmath>

#include "core/text.hpp"
#include "drivers/table/text.hpp"

namespace flotilla::table {
namespace {

bool all_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

std::string clock_text(std::string_view digits) {
  return fmt::format("{}:{}{}{}", digits.substr(0, 2), digits.substr(2, 2),
                     digits.size() > 4 ? ":" : "", digits.substr(4));
}

/// From 20240614, 202406141305, 20240614130500 or 20240614T130500Z.
std::optional<Stamp> packed_date(std::string_view text, bool is_named_date) {
  constexpr std::size_t kDateDigits = 8;
  if (text.size() < kDateDigits || !all_digits(text.substr(0, kDateDigits)) ||
      !is_one_of(text.substr(0, 2), {"19", "20"})) {
    return std::nullopt;
  }
  const std::string date =
      fmt::format("{}-{}-{}", text.substr(0, 4), text.substr(4, 2), text.substr(6, 2));
  std::string_view clock = text.substr(kDateDigits);
  if (clock.empty()) return is_named_date ? stamp_in(date) : std::nullopt;
  const bool is_parted = clock[0] == 'T' || clock[0] == ' ' || clock[0] == '_';
  if (is_parted) clock.remove_prefix(1);
  // No Unix time of these decades has 12 or 14 digits, in any unit.
  const bool fits = is_parted || (all_digits(clock) && (clock.size() == 4 || clock.size() == 6));
  if (!fits || clock.size() < 4) return std::nullopt;
  return stamp_in(date + " " + (clock.find(':') <= 2 ? std::string(clock) : clock_text(clock)));
}

/// From 240614 or 130500, as the header spells it out. A spreadsheet drops the leading zeros.
std::optional<Stamp> six_digits(std::span<const std::string> header, std::string_view cell) {
  const std::size_t whole = std::min(cell.find('.'), cell.size());
  if (whole > 6 || !all_digits(cell.substr(0, whole))) return std::nullopt;
  const std::string text = std::string(6 - whole, '0').append(cell);
  if (has_any(header, {"hhmmss"})) return stamp_in(clock_text(text));
  const auto date = [&](int day, int month, int year) {
    return stamp_in(
        fmt::format("{}.{}.{}", text.substr(day, 2), text.substr(month, 2), text.substr(year, 2)));
  };
  if (has_any(header, {"yymmdd"})) return date(4, 2, 0);
  if (has_any(header, {"ddmmyy"})) return date(0, 2, 4);
  return has_any(header, {"mmddyy"}) ? date(2, 0, 4) : std::nullopt;
}

std::optional<double> either_number(std::string_view cell) {
  const std::optional<double> with_comma = number_in(cell, ',');
  return cell.find(',') != std::string_view::npos ? with_comma : number_in(cell, '.');
}

std::optional<Stamp> spreadsheet_date(std::string_view cell) {
  const double days = either_number(cell).value_or(0);
  if (!may_be_spreadsheet_day(days)) return std::nullopt;
  const std::chrono::year_month_day date =
      std::chrono::sys_days(std::chrono::days(static_cast<int>(days - kSpreadsheetDay1970)));
  return Stamp{Stamp::Order::kKnown, static_cast<int>(date.year()),
               static_cast<int>(static_cast<unsigned>(date.month())),
               static_cast<int>(static_cast<unsigned>(date.day()))};
}

std::optional<Stamp> spreadsheet_clock(std::string_view cell) {
  const double share = either_number(cell).value_or(-1);
  if (share < 0 || share >= 1) return std::nullopt;
  return Stamp{.clock_s = std::round(share * 864'000) / 10};
}

/// As "Date (y/m/d)" does, over a date such as 10/06/24.
bool puts_year_first(std::span<const std::string> header) {
  const auto in_order = [](const std::string& first, const std::string& second) {
    return is_one_of(first, {"y", "yy"}) && is_one_of(second, {"m", "mm"});
  };
  return std::ranges::adjacent_find(header, in_order) != header.end();
}

double zone_s_in(std::string_view header) {
  const std::string text = lower_case(header);
  const std::size_t start = std::min(text.find("gmt"), text.find("utc"));
  if (start == std::string::npos) return 0;
  const std::size_t end = text.find_first_not_of("+-:0123456789", start + 3);
  return stamp_in("0:00 " + text.substr(start, end - start)).value_or(Stamp{}).zone_s;
}

}  // namespace

std::optional<Stamp> stamp_under(std::span<const std::string> header, std::string_view cell) {
  if (cell.size() > 2 && (cell[2] == '/' || cell[2] == '-') && puts_year_first(header))
    return stamp_in(fmt::format("{}{}", cell < "69" ? "20" : "19", cell));
  if (const auto stamp = stamp_in(cell)) return stamp;
  if (const auto stamp = six_digits(header, cell)) return stamp;
  return packed_date(cell, has_any(header, {"date", "yyyymmdd"}));
}

Stamps read_stamps(const Table& table, std::span<const std::size_t> columns) {
  const std::vector<std::string> first = words_of(table.names()[columns.front()]);
  const std::vector<std::string> last = words_of(table.names()[columns.back()]);
  const double zone_s = zone_s_in(table.names()[columns.back()]);
  Stamps stamps;
  for (std::size_t row = 0; row < table.size(); ++row) {
    const std::string_view cell = table.cell(row, columns.back());
    std::optional<Stamp>& stamp = stamps.emplace_back(stamp_under(last, cell));
    if (columns.size() > 1) {
      const std::string_view date_cell = table.cell(row, columns.front());
      std::optional<Stamp> date = stamp_under(first, date_cell);
      if (!date) date = spreadsheet_date(date_cell);
      if (!stamp) stamp = spreadsheet_clock(cell);
      if (!stamp || !date || date->order == Stamp::Order::kNoDate) {
        stamp.reset();
        continue;
      }
      // A spreadsheet may add midnight to the date, and a day of its own to the time.
      stamp = Stamp{date->order,    date->year,    date->month,          date->day,
                    stamp->clock_s, stamp->zone_s, stamp->may_be_12_hour};
    }
    if (stamp && stamp->zone_s == 0 && !cell.ends_with('Z')) stamp->zone_s = zone_s;
  }
  return stamps;
}

}  // namespace flotilla::table
