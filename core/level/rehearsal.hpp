#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "core/level/tracker.hpp"
#include "core/rng.hpp"

namespace flotilla::level {

/// Water in which robots that are mere points can try out a tracker.
struct Pool {
  std::function<double(Point)> value;
  std::function<bool(Point)> is_open;
  double noise_sd = 0;
};

/// One step on the contour.
struct Stride {
  Point centre;
  State state;  ///< As the tracker estimated it.
};
using Run = std::vector<Stride>;

/// The tracker's first stay on the contour, up to `steps` long. It ends early where a robot would
/// leave open water.
Run rehearse(const Pool& pool, const Settings& settings, std::shared_ptr<const Networks> networks,
             Point start, std::size_t robots, std::size_t steps, Rng& rng);

}  // namespace flotilla::level
