#pragma once

#include <optional>
#include <vector>

#include "app/outputs/mission_outputs.hpp"
#include "app/web/data/frames.hpp"

namespace flotilla::web {

/// The maps of a mission whose outputs have been written.
struct MissionFrames {
  std::vector<Frame> replay;  ///< Each from the readings up to its time.
  /// The maps in maps/, if they are not for the last sample's time. They rest on all the readings.
  std::optional<Frame> exported;
};

Result<MissionFrames> frames_of(const MissionResults& results, const Conclusions& conclusions);

/// Null unless a simulated field stands behind all the mission's readings.
const Field* shown_truth(const MissionResults& results);

std::shared_ptr<const CoarseGrid> sharp_grid(const Scenario& scenario);

}  // namespace flotilla::web
