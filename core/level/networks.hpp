#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/level/filter.hpp"
#include "core/level/lstm.hpp"

namespace flotilla::level {

/// The memory of one field's contour: from the last few states, one network predicts the change
/// to the next, and the other the covariance of that prediction's error.
struct Networks {
  static constexpr int kWindow = 4;
  static constexpr int kUnits = 100;
  /// They learn the mean change over this many steps, as that of one step is mostly noise.
  static constexpr int kSmoothedSteps = 5;

  double level = 0;
  double step_m = 0;
  double slope = 0;                         ///< The gradient's usual length along the contour.
  std::array<double, 3> change_scale = {};  ///< What one unit of each output stands for.
  /// Its outputs are the change, and the logarithm of the gradient's length over `slope`.
  Lstm state = {.inputs = 3, .steps = kWindow, .units = kUnits, .outputs = 4};
  Lstm covariance = {.inputs = 3, .steps = kWindow, .units = kUnits, .outputs = 6};

  /// Adds a window of states, oldest first, to a batch for either network.
  void encode(std::span<const State> window, std::vector<double>& batch) const;
  struct Memory {
    Change change;
    double slope = 0;
  };
  /// For a step of `stride_m`, which need not be that of the training.
  [[nodiscard]] Memory predict(std::span<const State> window, double stride_m) const;
};

/// The lower triangular matrix, by rows, that six outputs of the covariance network stand for.
/// Its diagonal is positive, so the covariance is positive definite whatever they are.
std::array<double, 9> cholesky_factor(std::span<const double> outputs);

/// The negative log likelihood of `error` under that covariance, with its derivative by the
/// outputs.
double covariance_loss(std::span<const double> outputs, const std::array<double, 3>& error,
                       std::span<double> slopes);

}  // namespace flotilla::level
