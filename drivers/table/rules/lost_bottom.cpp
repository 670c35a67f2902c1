// An echo sounder that has lost the bottom writes 0 or -1. People write 0 too, for the shore.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "core/quantile.hpp"
#include "drivers/table/names.hpp"
#include "drivers/table/rules/rules.hpp"
#include "drivers/table/text.hpp"
#include "drivers/table/time/track.hpp"

namespace flotilla::table {
namespace {

/// A run of zeros is a dropout if the boat kept its course through it,
constexpr double kMaxDetourRatio = 1.25;
constexpr double kFixErrorM = 3;
/// and the soundings on both sides of it are not shoaling to nothing.
constexpr double kMinShareOfMedianDepth = 0.25;
/// If this share of the runs are dropouts, so are the rest, which fell on turns.
constexpr double kMinShareOfDropouts = 1.0 / 3;

/// Shore points lie where transects turn, or all together at one end of the table.
template <class IsZero>
bool zeros_are_dropouts(const RowContext& rows, const Readings& values, double median_depth,
                        const IsZero& is_zero) {
  const std::vector<std::size_t> used = values.rows();
  const auto apart_m = [&](std::size_t a, std::size_t b) {
    return separation_m(rows.positions[a], rows.positions[b], rows.is_local);
  };
  double runs = 0;
  double dropouts = 0;
  for (auto first = std::ranges::find_if(used, is_zero); first != used.end();) {
    const auto after = std::find_if_not(first, used.end(), is_zero);
    ++runs;
    if (first != used.begin() && after != used.end()) {
      const std::size_t before = first[-1];
      const std::size_t middle = first[(after - first) / 2];
      const bool kept_course = apart_m(before, middle) + apart_m(middle, *after) <=
                               kMaxDetourRatio * apart_m(before, *after) + kFixErrorM;
      const double shallower =
          std::min(values.numbers[before] / median_depth, values.numbers[*after] / median_depth);
      if (kept_course && shallower >= kMinShareOfMedianDepth) ++dropouts;
    }
    first = std::find_if(after, used.end(), is_zero);
  }
  return dropouts >= kMinShareOfDropouts * runs;
}

/// A column called z, or with no name, may hold anything, and 0 may be a true value of it.
std::string doubt_about(const std::string& name, const Readings& values,
                        std::span<const std::size_t> zeros) {
  if (zeros.empty()) return {};
  std::set<double> codes;
  for (const std::size_t row : zeros) codes.insert(values.numbers[row] == 0 ? 0 : -1);
  return fmt::format(
      "{} drops to {} in {} of its rows, which are used; if that is a sounder that lost the "
      "bottom, add --nodata {}",
      name, fmt::join(codes, " or "), zeros.size(), fmt::join(codes, " --nodata "));
}

}  // namespace

bool holds_soundings(const RowContext& rows, std::size_t column) {
  const std::vector<std::string> words = words_of(rows.table.names()[column]);
  if (has_any(words, {"snow", "ice", "soil", "sediment", "peat", "secchi", "temp", "temperature"}))
    return false;
  return has_any(words, {"depth", "waterdepth", "sounding", "bathymetry", "tiefe", "wassertiefe",
                         "profundidad", "profondeur", "diepte", "djup", "dybde"}) ||
         (rows.is_time_series && has_any(words, {"distance", "dist", "sonar", "sonarrange"}));
}

std::string leave_out_lost_bottom(const RowContext& rows, Readings& values) {
  const std::string name = excerpt(rows.table.names()[values.column]);
  const bool is_named = holds_soundings(rows, values.column);
  if (!is_named && rows.table.has_header() &&
      match_name("z", rows.table.names()[values.column]) > NameMatch::kWithoutUnit)
    return {};
  std::vector<double> depths;
  for (const std::size_t row : values.rows()) {
    if (values.numbers[row] != 0 && values.numbers[row] != -1)
      depths.push_back(values.numbers[row]);
  }
  if (depths.empty() && !(is_named && rows.is_time_series)) return {};
  // Depths may be written downwards, as negative numbers.
  const bool all_positive = std::ranges::all_of(depths, [](double depth) { return depth > 0; });
  const bool has_one_sign =
      all_positive || std::ranges::all_of(depths, [](double depth) { return depth < 0; });
  const auto is_zero = [&](std::size_t row) {
    return values.numbers[row] == 0 || (all_positive && values.numbers[row] == -1);
  };
  // No sounder reads 0 under way, so in its own log every zero is a dropout.
  if (!(is_named && rows.is_time_series) &&
      !zeros_are_dropouts(rows, values, median(std::move(depths)), is_zero))
    return {};
  std::vector<std::size_t> zeros = values.rows();
  std::erase_if(zeros, std::not_fn(is_zero));
  if (!is_named) return has_one_sign ? doubt_about(name, values, zeros) : "";
  for (const std::size_t row : zeros) {
    values.leave_out(
        row, fmt::format("the sounder had lost the bottom: {} is {}", name, values.numbers[row]));
  }
  return {};
}

}  // namespace flotilla::table
