#pragma once

#include <span>
#include <vector>

#include "core/planner.hpp"

namespace flotilla::isolines {

/// The places of one task: a whole isoline, a stretch of one, or a single place to search.
using Stretch = Path;

/// Cuts each isoline into stretches of `places` places, so that several boats can share it.
std::vector<Stretch> cut(std::span<const Stretch> isolines, std::size_t places);

/// The paper's four costs, and our own.
enum class Cost { kDistance, kVariance, kLength, kEntropy, kError };

/// What the paper's cost sets against distance, for each task, as a share of the greatest.
std::vector<double> rewards(std::span<const Stretch> tasks, Cost cost, const Model& model,
                            double time_s);

}  // namespace flotilla::isolines
