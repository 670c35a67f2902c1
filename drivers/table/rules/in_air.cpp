// A sonde logs from before it is lowered until after it is lifted. Its conductivity shows when it
// was dry. Where there is none, a dry sonde shows as readings that drift at the dock.
#include <algorithm>
#include <cmath>

#include "core/quantile.hpp"
#include "drivers/table/columns.hpp"
#include "drivers/table/names.hpp"
#include "drivers/table/rules/rules.hpp"
#include "drivers/table/text.hpp"
#include "drivers/table/time/track.hpp"
#include "drivers/table/units.hpp"

namespace flotilla::table {
namespace {

/// Even rain conducts more than this.
constexpr double kMaxDryConductivityUsCm = 5;
/// A cell that is dry also reads far less than it does in the survey's water,
constexpr double kMaxDryShareOfWet = 0.1;
/// and with no unit to go by, less than a river does beside the sea.
constexpr double kMaxDryShareOfWetInAnyUnit = 0.001;
constexpr double kWetQuantile = 0.9;
/// No water conducts this many mS/cm, so larger numbers are µS/cm.
constexpr double kMaxMsCm = 100;

/// The dock is where the log begins or ends, to within the wander of a fix.
constexpr double kDockRadiusM = 15;
constexpr std::size_t kMinRowsAtDock = 3;
constexpr std::size_t kMinRowsUnderWay = 10;
/// A reading at the dock is of air if it is this many times as far outside the range of the
/// readings under way as that range is wide.
constexpr double kMinAirGapRanges = 2;
/// That range leaves out spikes, but holds the first readings after the dock, which share a real
/// hot spot there.
constexpr double kSpikeShare = 0.02;
constexpr std::size_t kRowsNearDock = 3;

bool names_conductivity(std::string_view name) {
  const std::vector<std::string> words = words_of(name);
  const bool has_unit = unit_in_name(name).value_or(Unit{}).kind == Unit::Kind::kConductivity;
  return !names_quality(name) &&
         (has_any(words, {"cond", "conductivity", "conductance", "spcond", "spc", "ec", "cndc"}) ||
          (has_unit && has_any(words, {"cm"}) && !has_any(words, {"speed", "velocity"})));
}

bool names_temperature(std::string_view name) {
  return match_name("temp", name) <= NameMatch::kFirstWords ||
         match_name("temperature", name) <= NameMatch::kFirstWords;
}

std::vector<double> numbers_of(const RowContext& rows, std::size_t column) {
  return read_numbers(rows.table, column, rows.decimal_mark)
      .value_or(std::vector<double>(rows.table.size(), NAN));
}

/// The sounder and the weather mast do not go in and out of the water with the sonde.
void leave_out_rows(const RowContext& rows, std::span<Readings> values,
                    std::span<const std::size_t> dry, const std::string& reason) {
  for (Readings& column : values) {
    if (holds_soundings(rows, column.column) ||
        has_any(words_of(rows.table.names()[column.column]), {"air", "wind"}))
      continue;
    for (const std::size_t row : dry) column.leave_out(row, reason);
  }
}

/// Returns whether the column has readings, and so tells wet from dry.
bool leave_out_dry(const RowContext& rows, std::span<Readings> values, std::size_t column) {
  const std::string& name = rows.table.names()[column];
  const std::vector<double> numbers = numbers_of(rows, column);
  std::vector<double> known = numbers;
  std::erase_if(known, [](double number) { return std::isnan(number); });
  const double wet = quantile(std::move(known), kWetQuantile);
  if (!(wet > 0)) return false;
  const std::optional<Unit> unit = unit_in_name(name);
  const double limit = unit && unit->kind == Unit::Kind::kConductivity
                           ? kMaxDryConductivityUsCm / unit->scale
                       : wet > kMaxMsCm ? kMaxDryConductivityUsCm
                                        : kMaxDryShareOfWetInAnyUnit * wet;
  std::vector<std::size_t> dry;
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    // A number well below zero is a code, and says nothing of the water.
    if (std::abs(numbers[row]) < std::min(limit, kMaxDryShareOfWet * wet)) dry.push_back(row);
  }
  leave_out_rows(rows, values, dry,
                 fmt::format("the sonde was in air: {} is next to nothing", excerpt(name)));
  return true;
}

/// How many of the rows, from the first, are at the first one's place.
template <class Iterator>
std::size_t rows_at_dock(const RowContext& rows, const Iterator& first, const Iterator& last) {
  return std::find_if(first, last,
                      [&](std::size_t row) {
                        return separation_m(rows.positions[*first], rows.positions[row],
                                            rows.is_local) > kDockRadiusM;
                      }) -
         first;
}

/// `at_dock` runs from the end of the log inwards, and `under_way` goes on from there. The sonde
/// was in air, or settling, up to the last reading that is unlike any under way.
std::span<const std::size_t> unsettled(const Readings& evidence,
                                       std::span<const std::size_t> at_dock,
                                       std::span<const std::size_t> under_way) {
  if (at_dock.size() < kMinRowsAtDock) return {};
  std::vector<double> readings;
  for (const std::size_t row : under_way) readings.push_back(evidence.numbers[row]);
  const auto [near_low, near_high] = std::ranges::minmax(std::span(readings).first(kRowsNearDock));
  const double low = std::min(near_low, quantile(readings, kSpikeShare));
  const double high = std::max(near_high, quantile(readings, 1 - kSpikeShare));
  const auto gap = [&](std::size_t row) {
    return std::max(low - evidence.numbers[row], evidence.numbers[row] - high);
  };
  if (high == low || gap(std::ranges::max(at_dock, {}, gap)) <= kMinAirGapRanges * (high - low))
    return {};
  while (gap(at_dock.back()) <= 0) at_dock = at_dock.first(at_dock.size() - 1);
  return at_dock;
}

void leave_out_at_dock(const RowContext& rows, std::span<Readings> values,
                       const Readings& evidence) {
  std::vector<std::size_t> used = evidence.rows();
  std::size_t lead = rows_at_dock(rows, used.begin(), used.end());
  std::size_t tail = rows_at_dock(rows, used.rbegin(), used.rend());
  if (lead + tail + kMinRowsUnderWay > used.size()) return;
  std::vector<std::size_t> dry;
  for (int end = 0; end < 2; ++end) {
    const std::span<const std::size_t> all = used;
    const auto found =
        unsettled(evidence, all.first(lead), all.subspan(lead, all.size() - lead - tail));
    dry.insert(dry.end(), found.begin(), found.end());
    std::ranges::reverse(used);
    std::swap(lead, tail);
  }
  leave_out_rows(
      rows, values, dry,
      fmt::format(
          "the sonde was in air or settling: at the dock, {} is far from its readings under way",
          excerpt(rows.table.names()[evidence.column])));
}

}  // namespace

void leave_out_in_air(const RowContext& rows, std::span<Readings> values) {
  if (!rows.is_time_series) return;
  const std::vector<std::string>& names = rows.table.names();
  const auto conductivity = std::ranges::find_if(names, names_conductivity);
  if (conductivity != names.end() && leave_out_dry(rows, values, conductivity - names.begin()))
    return;
  if (rows.has_covariates) return;
  for (const Readings& column : values) {
    if (!holds_soundings(rows, column.column)) leave_out_at_dock(rows, values, column);
  }
  // The thermometer tells of air even when something else is mapped.
  const std::size_t column = std::ranges::find_if(names, names_temperature) - names.begin();
  if (column == names.size() || std::ranges::count(values, column, &Readings::column) > 0) return;
  Readings temperatures(column, numbers_of(rows, column));
  for (std::size_t row = 0; row < rows.table.size(); ++row) {
    if (std::isnan(values[0].numbers[row])) temperatures.numbers[row] = NAN;
  }
  leave_out_sentinels(rows, temperatures);
  leave_out_at_dock(rows, values, temperatures);
}

}  // namespace flotilla::table
