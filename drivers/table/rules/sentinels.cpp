// The numbers that loggers write in place of a reading.
#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "drivers/table/cells.hpp"
#include "drivers/table/rules/rules.hpp"
#include "drivers/table/text.hpp"

namespace flotilla::table {
namespace {

/// Any of these could be a true reading, so it goes only if it stands well apart from the rest.
/// A negative code does if no other reading is over half of the way down to it,
constexpr double kMaxShareOfNegativeCode = 0.5;
/// a positive one if none is over a fifth of the way up,
constexpr double kMaxShareOfPositiveCode = 0.2;
/// and a logger's 0 or -1 if it is several times as far from the rest as they are spread.
constexpr double kMinZeroGapSpreads = 3;
constexpr std::size_t kMinReadingsBesideZero = 10;
constexpr std::size_t kMinLevelsBesideZero = 3;

/// Runs of nines or eights, Sea-Bird's 1999, Campbell's 6999 and 7999, and the ends of the integer
/// types, at any scale. Also the error codes of the DS18B20 thermometer and of Atlas Scientific's
/// RTD circuit.
bool is_code(double value) {
  constexpr std::array<double, 14> kDigits = {1999,   6999,    7999,      8888,      88'888,
                                              32'767, 32'768,  65'535,    999,       9999,
                                              99'999, 999'999, 9'999'999, 99'999'999};
  constexpr double kSmallestCode = 9.99;
  const double size = std::abs(value);
  if (value == -99 || value == -127 || value == -1023 || size == 2'147'483'647 ||
      size == 2'147'483'648 || size == 4'294'967'295)
    return true;
  if (size < kSmallestCode || (value > 0 && value < 80)) return false;
  return std::ranges::any_of(std::array{1.0, 10.0, 100.0, 1e3, 1e4}, [&](double scale) {
    return std::ranges::any_of(kDigits, [&](double digits) { return digits / scale == size; });
  });
}

}  // namespace

void leave_out_sentinels(const RowContext& rows, Readings& values) {
  double lowest = INFINITY;
  double highest = -INFINITY;
  std::size_t others = 0;
  std::set<double> levels;
  std::vector<std::size_t> suspects;
  for (const std::size_t row : values.rows()) {
    const double value = values.numbers[row];
    const bool is_limit =
        split_censoring(rows.table.cell(row, values.column)).first != Censoring::kNone;
    if (!is_limit && (value == 0 || value == -1 || is_code(value))) {
      suspects.push_back(row);
      continue;
    }
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
    ++others;
    if (levels.size() < kMinLevelsBesideZero) levels.insert(value);
  }
  const auto stands_apart = [&](double value) {
    if (value == 0 || value == -1) {
      return others >= kMinReadingsBesideZero && levels.size() == kMinLevelsBesideZero &&
             !holds_soundings(rows, values.column) && rows.is_time_series &&
             lowest - value > kMinZeroGapSpreads * (highest - lowest);
    }
    constexpr double kSmallestLoneCode = 999;
    if (others == 0) return std::abs(value) >= kSmallestLoneCode;
    return value < 0 ? lowest > kMaxShareOfNegativeCode * value
                     : highest < kMaxShareOfPositiveCode * value;
  };
  const std::string name = excerpt(rows.table.names()[values.column]);
  for (const std::size_t row : suspects) {
    const double value = values.numbers[row];
    if (stands_apart(value))
      values.leave_out(row,
                       fmt::format("{} holds a logger's code for no reading, {}", name, value));
  }
}

}  // namespace flotilla::table
