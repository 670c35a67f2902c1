#include "app/map/sample_warnings.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace flotilla::mapping {
namespace {

/// A logger's own code for no reading, such as -7999, or a sonde that was out of the water.
std::string wild_readings(const SampleRows& samples, std::size_t parameter) {
  constexpr std::size_t kLeastReadings = 5;
  constexpr double kWildSpreads = 50;
  std::vector<std::pair<double, int>> readings;
  for (const SampleRows::Row& row : samples.rows) {
    if (!std::isnan(row.sample.values[parameter]))
      readings.emplace_back(row.sample.values[parameter], row.line);
  }
  if (readings.size() < kLeastReadings) return {};
  std::ranges::sort(readings);
  const double low = readings[readings.size() / 5].first;
  const double high = readings[readings.size() - 1 - readings.size() / 5].first;
  const auto beyond = [&](const auto& reading) {
    return std::max(low - reading.first, reading.first - high);
  };
  // A very steady reading has no spread to speak of, so its size counts too.
  const double reach = kWildSpreads * std::max(high - low, std::abs(high) / 100);
  const auto wild =
      std::ranges::count_if(readings, [&](const auto& reading) { return beyond(reading) > reach; });
  if (wild == 0 || reach == 0) return {};
  const auto [value, line] = std::ranges::max(readings, {}, beyond);
  return fmt::format(
      "check {}: most readings are from {:g} to {:g}, and {} far outside, such as {} on line {}; "
      "--nodata or --where leaves such readings out",
      samples.value_names[parameter], low, high, wild == 1 ? "one is" : fmt::format("{} are", wild),
      value, line);
}

/// Depth profiles, repeated visits, a row for each quantity, or positions that lost their decimals.
std::string shared_places(const SampleRows& samples) {
  std::set<std::pair<double, double>> places;
  for (const SampleRows::Row& row : samples.rows)
    places.emplace(row.sample.position.x, row.sample.position.y);
  if (2 * places.size() > samples.rows.size()) return {};
  return fmt::format(
      "check the positions: {} rows share {}, and rows at one place are averaged; if they are of "
      "different depths, dates or quantities, give --depth, --time or --where",
      samples.rows.size(), places.size());
}

}  // namespace

std::vector<std::string> sample_warnings(const SampleRows& samples, const SampleFile& file) {
  std::vector<std::string> warnings;
  warnings.reserve(samples.value_names.size() + 1);
  for (std::size_t parameter = 0; parameter < samples.value_names.size(); ++parameter)
    warnings.push_back(wild_readings(samples, parameter));
  if (file.time.empty() && file.covariates.empty()) warnings.push_back(shared_places(samples));
  std::erase(warnings, "");
  return warnings;
}

}  // namespace flotilla::mapping
