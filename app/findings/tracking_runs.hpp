#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "messages/record.pb.h"
#include "sim/world/field.hpp"

namespace flotilla::findings {

/// One team's time on a contour, from setting out to stopping.
struct TrackingRun {
  /// A step in which every boat's sample has arrived.
  struct Step {
    Point centre;  ///< The true one, in a simulation.
    double time_s = 0;
    double level = 0;
    double reading = 0;  ///< The mean of the team's.
    std::optional<double> uphill_before_rad = {};
  };
  std::size_t parameter = 0;
  std::size_t boats = 0;
  std::vector<Step> steps = {};
};

/// In order of setting out. Each begins with the step that first crossed the level after the
/// tracker's opening. One that never did is left out, unless the tracker took itself to be there.
std::vector<TrackingRun> tracking_runs(const pb::Record& record, int parameters);

struct TrackingScore {
  double steps = 0;
  double length_m = 0;
  double laps = 0;  ///< Turns of each run's track about its own middle.
  double reading_mse = 0;
  // Against the true field; NaN without one.
  double mse = 0;
  double uphill_rms_deg = 0;
};
TrackingScore score_tracking(std::span<const TrackingRun> runs, const Field* truth);

}  // namespace flotilla::findings
