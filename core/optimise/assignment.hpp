#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace flotilla {

/// A row for each worker, holding its cost for each job. Infinity forbids a pair.
using CostTable = std::vector<std::vector<double>>;

/// For each worker its job, if it has one. No job is given twice.
using Matching = std::vector<std::optional<std::size_t>>;

/// As many pairs as are allowed, and of those matchings the cheapest: the Hungarian method (Kuhn,
/// 1955), by shortest augmenting paths (Jonker and Volgenant, 1987).
Matching hungarian_matching(const CostTable& costs);

/// Gives each job in turn to the cheapest worker that is still free. Cheap jobs go first.
Matching greedy_matching(const CostTable& costs);

}  // namespace flotilla
