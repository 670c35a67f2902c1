#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/model/prior.hpp"
#include "planners/horizon/survey/readings.hpp"

namespace flotilla::horizon {

struct Roughness {
  /// For each cell, the field's variance over what the model's stationary kernel expects there.
  /// It is 1 until there are readings enough to tell.
  std::vector<double> by_cell;
  /// Of the parameters asked about, the one whose readings are the hardest to predict.
  std::size_t roughest_parameter = 0;
};

/// Judges roughness by leave-one-out residuals: how far each reading lies from what kriging makes
/// of its nearest neighbours. `parameters` share the prior, which is that of the readings' own.
Roughness estimate_roughness(const PlanRequest& request, const Cells& cells,
                             const ReadingsByCell& readings, const Prior& prior,
                             std::span<const std::size_t> parameters);

}  // namespace flotilla::horizon
