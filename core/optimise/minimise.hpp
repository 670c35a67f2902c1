#pragma once

#include <functional>
#include <span>
#include <vector>

namespace flotilla {

/// Returns the value at `x` and writes its gradient. A value that is not finite means "not here".
using SmoothFunction = std::function<double(std::span<const double> x, std::span<double> gradient)>;

struct MinimiseOptions {
  std::vector<double> lower = {};  ///< One bound a variable, or none.
  std::vector<double> upper = {};
  int max_evaluations = 100;
  double tolerance = 1e-6;  ///< Stop when the next step promises to gain less than this.
  double max_step = 1;      ///< The most that any variable moves in one step.
};

struct Minimum {
  std::vector<double> x;
  double value = 0;
  /// The inverse Hessian learnt on the way, row by row. Empty when nothing is known of it.
  std::vector<double> inverse_hessian = {};
  int evaluations = 0;
};

/// Projected BFGS (Nocedal and Wright, 2006, chapter 6) from `start.x`, for up to a few hundred
/// variables. Given the minimum of a similar function as `start`, it needs only a few steps.
Minimum minimise(const SmoothFunction& function, Minimum start, const MinimiseOptions& options);

}  // namespace flotilla
