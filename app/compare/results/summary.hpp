#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "app/compare/design.hpp"
#include "app/compare/results/statistics.hpp"
#include "app/compare/trial.hpp"

namespace flotilla::compare {

/// One planner's measure beside another's, over the seeds on which both have it.
struct Contrast {
  enum class Outcome : std::uint8_t { kUntested, kEqual, kMayBeChance, kBetter, kWorse };

  std::size_t seeds = 0;
  Estimate difference = {};   ///< The first's less the second's.
  Estimate error_ratio = {};  ///< The second's error over the first's, if the measure has one.
  bool is_more_better = true;

  /// For the first, by a paired t-test.
  [[nodiscard]] Outcome outcome() const;
};

/// One planner's trials in one case, or in all.
struct PlannerSummary {
  std::string planner;
  std::size_t trials = 0;  ///< That finished.
  std::size_t failures = 0;
  std::map<std::string, Estimate> means;
  std::map<std::string, Contrast> contrasts;  ///< With the baseline. Empty for the baseline itself.

  struct CurveStep {
    double distance_m = 0;
    Estimate error;
  };
  std::vector<CurveStep> curve;

  /// NaN if no trial has the measure.
  [[nodiscard]] double mean(const std::string& measure) const {
    return means.contains(measure) ? means.at(measure).value : NAN;
  }
};

struct CaseSummary {
  std::string label;
  std::vector<PlannerSummary> planners;

  std::string score;                  ///< The measure that names the winner.
  std::optional<std::size_t> leader;  ///< The planner with the best mean.
  /// The best planner that the leader does not beat or, if it beats all, the next best.
  std::optional<std::size_t> rival;
  Contrast lead;  ///< Over the rival. The leader wins if its outcome is `kBetter`.
};

/// One for each case, then one over all of them if there are several. Cases share their seeds'
/// fields, so there each seed is averaged first and counts as one observation.
std::vector<CaseSummary> summarise(const Design& design, const Trials& trials);

/// The names of the measures that any trial has, the usual ones first.
std::vector<std::string> measure_names(const Trials& trials);

}  // namespace flotilla::compare
