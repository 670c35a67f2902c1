#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "app/compare/design.hpp"
#include "app/compare/results/statistics.hpp"
#include "app/compare/trial.hpp"

namespace flotilla::compare {

/// One planner's trials in one case, or in all.
struct PlannerSummary {
  std::string planner;
  std::size_t trials = 0;  ///< That finished.
  std::size_t failures = 0;
  std::map<std::string, Estimate> means;
  /// Less the baseline's, over the trials that both finished. Empty for the baseline itself.
  std::map<std::string, Estimate> differences;
  /// For each R², the baseline's error over this planner's, where error is 1 - R².
  std::map<std::string, Estimate> error_ratios;

  struct CurveStep {
    double distance_m = 0;
    Estimate error;
  };
  std::vector<CurveStep> curve;
};

struct CaseSummary {
  std::string label;
  std::vector<PlannerSummary> planners;
};

/// One for each case, then one over all of them if there are several. Cases share their seeds'
/// fields, so there each seed is averaged first and counts as one observation.
std::vector<CaseSummary> summarise(const Design& design, const Trials& trials);

/// The names of the measures that any trial has, the usual ones first.
std::vector<std::string> measure_names(const Trials& trials);

}  // namespace flotilla::compare
