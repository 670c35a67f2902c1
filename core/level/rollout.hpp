#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "core/level/tracker.hpp"
#include "core/rng.hpp"

namespace flotilla::level {

/// A field on which point robots try out a tracker, with no hulls, radios or coordinator.
struct TestField {
  std::function<double(Point)> value;
  std::function<bool(Point)> is_open;
  double noise_sd = 0;
};

/// One step on the contour.
struct RolloutStep {
  Point centre;
  State state;  ///< As the tracker estimated it.
};
using Rollout = std::vector<RolloutStep>;

/// The tracker's first stay on the contour, up to `steps` long. It ends early where a robot would
/// leave open water.
Rollout roll_out(const TestField& field, const Settings& settings,
                 std::shared_ptr<const Networks> networks, Point start, std::size_t robots,
                 std::size_t steps, Rng& rng);

}  // namespace flotilla::level
