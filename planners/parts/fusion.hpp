#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/rng.hpp"
#include "planners/parts/partition.hpp"

namespace flotilla {

/// Scores a batch of places; greater is better.
using Objective = std::function<std::vector<double>(std::span<const Point>)>;

// The fusions of Peralta (2022), section 3.5. Each needs one objective or more.
Objective coupled(std::vector<Objective> objectives);    ///< Their sum.
Objective decoupled(std::vector<Objective> objectives);  ///< The greatest of them.

/// Weighs `objective` down with distance from `centre` (Peralta, 2022, equation 3.32).
Objective masked(Objective objective, Point centre, double step_m);

/// Scores the region's places, then climbs from the best few by a pattern search. The cost
/// depends on the number of places, and not on the size of the map's cells.
Point best_place(const Region& region, const Objective& objective, Rng& rng);

struct ParetoSearch {
  int population = 50;
  int generations = 150;
};

/// Of the Pareto set that NSGA-II finds in the region, the place nearest to `from`.
Point nearest_pareto_place(const Region& region, std::span<const Objective> objectives, Point from,
                           const ParetoSearch& search, Rng& rng);

}  // namespace flotilla
