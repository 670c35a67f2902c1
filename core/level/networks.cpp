#include "core/level/networks.hpp"

#include <algorithm>
#include <cmath>

namespace flotilla::level {
namespace {

/// Keeps the filter listening to its readings, however well the training went.
constexpr double kLeastSpread = 0.1;
constexpr double kLargestOutput = 20;

}  // namespace

void Networks::encode(std::span<const State> window, std::vector<double>& batch) const {
  constexpr double kStepsInUnit = 20;
  for (const State& one : window) {
    for (const double input :
         {(one.value - level) / (kStepsInUnit * step_m), one.gradient.x, one.gradient.y}) {
      batch.push_back(input / slope);
    }
  }
}

Networks::Memory Networks::predict(std::span<const State> window, double stride_m) const {
  std::vector<double> batch;
  encode(window, batch);
  const std::vector<double> mean = state.run(batch);
  Change change{.factor = cholesky_factor(covariance.run(batch))};
  for (std::size_t row = 0; row < 3; ++row) {
    const double scale = change_scale[row] * stride_m / step_m;
    change.mean[row] = std::clamp(mean[row] * scale, -1.0, 1.0);
    // The networks learn a mean over several steps, and so an error that lasts for as many.
    for (std::size_t column = 0; column < 3; ++column)
      change.factor[3 * row + column] *= scale * std::sqrt(kSmoothedSteps);
  }
  return {change, slope * std::exp(std::clamp(mean[3], -kLargestOutput, kLargestOutput))};
}

std::array<double, 9> cholesky_factor(std::span<const double> outputs) {
  const auto positive = [&](std::size_t i) {
    return kLeastSpread + std::exp(std::min(outputs[i], kLargestOutput));
  };
  return {positive(0), 0, 0, outputs[3], positive(1), 0, outputs[4], outputs[5], positive(2)};
}

double covariance_loss(std::span<const double> outputs, const std::array<double, 3>& error,
                       std::span<double> slopes) {
  const std::array<double, 9> lower = cholesky_factor(outputs);
  std::array<double, 3> white = error;  // The factor's inverse times the error.
  for (std::size_t row = 0; row < 3; ++row) {
    for (std::size_t column = 0; column < row; ++column)
      white[row] -= lower[3 * row + column] * white[column];
    white[row] /= lower[4 * row];
  }
  std::array<double, 3> pull = white;  // The covariance's inverse times the error.
  double loss = 0;
  for (std::size_t row = 3; row-- > 0;) {
    for (std::size_t below = row + 1; below < 3; ++below)
      pull[row] -= lower[3 * below + row] * pull[below];
    pull[row] /= lower[4 * row];
    loss += std::log(lower[4 * row]) + white[row] * white[row] / 2;
    slopes[row] = (1 / lower[4 * row] - pull[row] * white[row]) * (lower[4 * row] - kLeastSpread);
  }
  slopes[3] = -pull[1] * white[0];
  slopes[4] = -pull[2] * white[0];
  slopes[5] = -pull[2] * white[1];
  return loss;
}

}  // namespace flotilla::level
