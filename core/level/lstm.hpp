#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "core/rng.hpp"

namespace flotilla::level {

/// One layer of long short-term memory (Hochreiter and Schmidhuber, 1997) with forget gates, and a
/// linear read-out after the last step.
///
/// A batch holds sequences one after another, each `steps` times `inputs` numbers, oldest first.
struct Lstm {
  int inputs = 0;
  int steps = 0;
  int units = 0;
  int outputs = 0;
  std::vector<double> weights = {};

  /// Takes a batch's outputs, writes the loss's derivative by each, and returns the loss.
  using Loss = std::function<double(std::span<const double> outputs, std::span<double> slopes)>;

  [[nodiscard]] std::size_t weight_count() const;
  /// Weights from which to start training. Every output is then zero.
  void randomise(Rng& rng);

  /// `outputs` numbers for each sequence.
  [[nodiscard]] std::vector<double> run(std::span<const double> batch) const;
  /// The loss, and by backpropagation through time its derivative by each weight.
  double differentiate(std::span<const double> batch, const Loss& loss,
                       std::span<double> gradient) const;
};

}  // namespace flotilla::level
