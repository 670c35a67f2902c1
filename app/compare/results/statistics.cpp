#include "app/compare/results/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <numeric>
#include <vector>

namespace flotilla::compare {

Estimate mean_of(std::span<const double> values) {
  constexpr double kConfidence = 0.95;
  if (values.empty()) return {};
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  if (values.size() == 1) return {mean};
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  const double t = quantile(boost::math::students_t(count - 1), (1 + kConfidence) / 2);
  const double half_width = t * std::sqrt(squares / (count - 1) / count);
  return {mean, mean - half_width, mean + half_width};
}

Estimate positive_mean_of(std::span<const double> values) {
  return paired_ratio(values, std::vector<double>(values.size(), 1));
}

Estimate paired_difference(std::span<const double> a, std::span<const double> b) {
  std::vector<double> differences(a.size());
  std::ranges::transform(a, b, differences.begin(), std::minus{});
  return mean_of(differences);
}

Estimate paired_ratio(std::span<const double> a, std::span<const double> b) {
  const double mean_a = mean_of(a).value;
  const double mean_b = mean_of(b).value;
  std::vector<double> influences(a.size());
  std::ranges::transform(a, b, influences.begin(),
                         [&](double x, double y) { return x / mean_a - y / mean_b; });
  const Estimate log_error = mean_of(influences);
  const double ratio = mean_a / mean_b;
  return {ratio, ratio * std::exp(log_error.low), ratio * std::exp(log_error.high)};
}

}  // namespace flotilla::compare
