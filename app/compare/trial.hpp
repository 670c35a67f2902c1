#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace flotilla::compare {

struct TrialKey {
  std::string case_label;
  std::string planner;
  std::uint64_t seed = 0;

  friend auto operator<=>(const TrialKey&, const TrialKey&) = default;
};

/// By name. One that could not be worked out is left out.
using Measures = std::map<std::string, double>;

/// The map as it stood when each boat had sailed `distance_m`.
struct CurvePoint {
  double distance_m = 0;
  double r2 = 0;
};

/// The result of one mission.
struct Trial {
  Measures measures = {};
  std::vector<CurvePoint> curve = {};
  std::string failure = {};  ///< Why it has no measures.
  std::string warning = {};  ///< The first of the planner's plans that had to be corrected.
};

using Trials = std::map<TrialKey, Trial>;

}  // namespace flotilla::compare
