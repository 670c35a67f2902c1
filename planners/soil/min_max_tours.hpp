#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "core/rng.hpp"

namespace flotilla::soil {

/// Costs are in metres, one for each candidate site, and infinite where there is no way.
struct Salesman {
  std::vector<double> from_start_m;
  std::vector<double> to_end_m;
  std::shared_ptr<const std::vector<double>> between_m;  ///< Row by row.
  double start_to_end_m = 0;                             ///< If it visits nothing.
  double range_m = 0;
  double speed_mps = 1;
  double dwell_s = 0;
  double busy_s = 0;  ///< Until it can start.
};

struct TourProblem {
  std::vector<Salesman> salesmen;
  std::vector<double> utility;  ///< Of each candidate, best first.
  std::size_t visits = 0;       ///< How many of the candidates to visit.
  double error_weight = 1;      ///< From 0, for the quickest tours, to 1, for the best candidates.
};

/// For each salesman, the candidates that it visits, in order.
using TourSet = std::vector<std::vector<int>>;

/// Chooses candidates, and shares them out so that the last salesman finishes soonest. A tour is
/// over its range, or has a leg with no way, only if no better was found.
TourSet min_max_tours(const TourProblem& problem, int generations, Rng& rng);

}  // namespace flotilla::soil
