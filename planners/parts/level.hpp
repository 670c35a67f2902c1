#pragma once

#include <optional>

#include "core/model/model.hpp"
#include "planners/parts/acquisition.hpp"

namespace flotilla {

/// A threshold, and the side of it that matters.
struct Level {
  double value = 0;
  bool below = false;

  /// How far past the level a reading is; negative if it falls short.
  [[nodiscard]] double excess(double reading) const {
    return below ? value - reading : reading - value;
  }
  /// The probability that a normal prediction is past the level.
  [[nodiscard]] double probability(double mean, double sd) const {
    if (sd <= 0) return excess(mean) > 0 ? 1 : 0;
    return probability_of_improvement(excess(mean), sd);
  }
};

/// The mission's threshold or, without one, a standard deviation past the readings' mean.
inline Level level_of(std::optional<double> threshold, bool below, const ModelSummary& fit) {
  return {threshold.value_or(fit.offset + (below ? -fit.scale : fit.scale)), below};
}

}  // namespace flotilla
