#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "planners/planning_session.hpp"
#include "planners/session/sample_models.hpp"

namespace flotilla {

/// Settles what screening cannot, by adding stops to any planner's routes.
///
/// A lone surprise is measured again, by another boat if one can reach it. A boat whose sensor
/// differs from the others measures where another has, since a crossing tells its error from the
/// water's own variation. Whether a check has been made is read from the samples, so a restart
/// loses none.
class SensorChecks {
 public:
  /// Adds at most one place to each asking boat's task. Returns what is new to report.
  std::vector<ScreeningFinding> amend(const PlanRequest& request, const SampleModels& models,
                                      Plan& plan);

 private:
  class Round;

  /// A reading: its parameter and sample.
  using ReadingId = std::pair<std::size_t, std::size_t>;

  std::map<ReadingId, int> visits_ordered_;
  std::set<ReadingId> awaiting_verdict_;
  /// For each boat, how many samples it had taken when it was last sent to cross.
  std::map<std::string, std::size_t> crossed_at_;
  std::set<std::tuple<std::size_t, std::string, SensorError::Kind>> errors_reported_;
};

}  // namespace flotilla
