#include "core/optimise/minimise.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace flotilla {
namespace {

using Values = std::vector<double>;

/// The constant of the Armijo condition.
constexpr double kSufficientDecrease = 1e-4;
/// The least cosine between a step s and its change of gradient y that counts as s'y > 0.
constexpr double kMinCurvatureCosine = 1e-8;

double inner(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

Values difference(Values a, const Values& b) {
  std::ranges::transform(a, b, a.begin(), std::minus());
  return a;
}

Values times(const Values& matrix, const Values& vector) {
  Values product(vector.size());
  for (std::size_t row = 0; row < vector.size(); ++row) {
    product[row] = inner(std::span(matrix).subspan(row * vector.size(), vector.size()), vector);
  }
  return product;
}

void clamp_to_bounds(Values& x, const MinimiseOptions& options) {
  for (std::size_t i = 0; i < options.lower.size(); ++i) x[i] = std::max(x[i], options.lower[i]);
  for (std::size_t i = 0; i < options.upper.size(); ++i) x[i] = std::min(x[i], options.upper[i]);
}

/// The quasi-Newton step, with the variables that press against a bound held still.
Values descent(const Minimum& at, const Values& gradient, const MinimiseOptions& options) {
  const auto release = [&](Values& step) {
    for (std::size_t i = 0; i < step.size(); ++i) {
      const bool at_lower = !options.lower.empty() && at.x[i] <= options.lower[i];
      const bool at_upper = !options.upper.empty() && at.x[i] >= options.upper[i];
      if (at_lower && (gradient[i] > 0 || step[i] < 0)) step[i] = 0;
      if (at_upper && (gradient[i] < 0 || step[i] > 0)) step[i] = 0;
    }
  };
  Values step = difference(Values(gradient.size()), gradient);
  release(step);
  if (!at.inverse_hessian.empty()) step = times(at.inverse_hessian, step);
  release(step);
  return step;
}

void bfgs_update(Values& inverse_hessian, const Values& step, const Values& change) {
  const std::size_t size = step.size();
  const double curvature = inner(step, change);
  if (curvature <= kMinCurvatureCosine * std::sqrt(inner(step, step) * inner(change, change))) {
    // s'y <= 0 breaks the curvature condition, so the update is skipped. The function is flat or
    // concave along this step, so the next one is made twice as long.
    for (double& entry : inverse_hessian) entry *= 2;
    return;
  }
  if (inverse_hessian.empty()) {
    inverse_hessian.resize(size * size);
    const double scale = inner(step, step) / curvature;
    for (std::size_t i = 0; i < size; ++i) inverse_hessian[i * size + i] = scale;
  }
  const Values mapped = times(inverse_hessian, change);
  const double weight = 1 + inner(change, mapped) / curvature;
  for (std::size_t i = 0; i < size; ++i) {
    const double of_step = (weight * step[i] - mapped[i]) / curvature;
    const double of_mapped = step[i] / curvature;
    for (std::size_t j = 0; j < size; ++j) {
      inverse_hessian[i * size + j] += of_step * step[j] - of_mapped * mapped[j];
    }
  }
}

/// Backtracks along `direction` until the value falls enough. False when no step is worth taking.
bool take_step(const SmoothFunction& function, const MinimiseOptions& options,
               const Values& direction, Minimum& best, Values& gradient) {
  const double slope = inner(direction, gradient);
  double longest = 0;
  for (const double move : direction) longest = std::max(longest, std::abs(move));
  double share = std::min(1.0, options.max_step / longest);
  Values new_gradient(gradient.size());
  while (-slope * share / 2 > options.tolerance && best.evaluations < options.max_evaluations) {
    Values x = best.x;
    for (std::size_t i = 0; i < x.size(); ++i) x[i] += share * direction[i];
    clamp_to_bounds(x, options);
    const Values step = difference(x, best.x);
    const double value = function(x, new_gradient);
    ++best.evaluations;
    if (!std::isfinite(value)) {
      share /= 4;
    } else if (value >= best.value + kSufficientDecrease * std::min(0.0, inner(step, gradient))) {
      const double parabola_minimum = -slope * share / (2 * (value - best.value - slope * share));
      share *= std::clamp(parabola_minimum, 0.1, 0.5);
    } else {
      bfgs_update(best.inverse_hessian, step, difference(new_gradient, gradient));
      best.x = std::move(x);
      best.value = value;
      gradient = std::move(new_gradient);
      return true;
    }
  }
  return false;
}

}  // namespace

Minimum minimise(const SmoothFunction& function, Minimum start, const MinimiseOptions& options) {
  Minimum best = std::move(start);
  clamp_to_bounds(best.x, options);
  Values gradient(best.x.size());
  best.value = function(best.x, gradient);
  best.evaluations = 1;
  bool moving = std::isfinite(best.value);
  while (moving) {
    moving = take_step(function, options, descent(best, gradient, options), best, gradient);
  }
  return best;
}

}  // namespace flotilla
