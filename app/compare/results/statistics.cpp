#include "app/compare/results/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <numeric>
#include <vector>

namespace flotilla::compare {
namespace {

double half_width(const Estimate& estimate) { return estimate.high - estimate.value; }

}  // namespace

Estimate mean_of(std::span<const double> values) {
  constexpr double kConfidence = 0.95;
  if (values.empty()) return {};
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  if (values.size() == 1) return {mean};
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  const double t = quantile(boost::math::students_t(count - 1), (1 + kConfidence) / 2);
  const double reach = t * std::sqrt(squares / (count - 1) / count);
  return {mean, mean - reach, mean + reach};
}

Estimate positive_mean_of(std::span<const double> values) {
  const Estimate mean = mean_of(values);
  const double factor = std::exp(half_width(mean) / mean.value);
  return {mean.value, mean.value / factor, mean.value * factor};
}

Estimate paired_difference(std::span<const double> a, std::span<const double> b) {
  std::vector<double> differences(a.size());
  std::ranges::transform(a, b, differences.begin(), std::minus{});
  return mean_of(differences);
}

Estimate paired_ratio(std::span<const double> a, std::span<const double> b) {
  const Estimate top = mean_of(a);
  const Estimate bottom = mean_of(b);
  const double ratio = top.value / bottom.value;
  if (a.size() < 2 || !std::isfinite(ratio)) return {ratio};
  // The interval is each r for which the t-test does not tell the mean of a - r b from zero:
  // p r^2 - 2 q r + c <= 0.
  const double top_spread = std::pow(half_width(top), 2);
  const double bottom_spread = std::pow(half_width(bottom), 2);
  const double shared_spread =
      (top_spread + bottom_spread - std::pow(half_width(paired_difference(a, b)), 2)) / 2;
  const double p = bottom.value * bottom.value - bottom_spread;
  const double q = top.value * bottom.value - shared_spread;
  const double c = top.value * top.value - top_spread;
  const double discriminant = q * q - p * c;
  if (p > 0) {
    const double root = std::sqrt(std::max(discriminant, 0.0));
    return {ratio, std::max((q - root) / p, 0.0), (q + root) / p};
  }
  // The mean of b may be zero, so all ratios pass but those in a gap. If 1 is among those, only
  // the side that holds the ratio is given, since the means do differ.
  if (discriminant <= 0) return {ratio, 0, HUGE_VAL};
  const double gap_start = (q + std::sqrt(discriminant)) / p;
  const double gap_end = (q - std::sqrt(discriminant)) / p;
  if (gap_start > 0 && (gap_start >= 1 || gap_end <= 1)) return {ratio, 0, HUGE_VAL};
  if (ratio <= gap_start) return {ratio, 0, gap_start};
  return {ratio, std::max(gap_end, 0.0), HUGE_VAL};
}

}  // namespace flotilla::compare
