#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "core/vehicle.hpp"

namespace flotilla {

struct Approach {
  double distance_m = 0;
  double time_s = 0;
  std::size_t one = 0;  ///< Indices of the two tracks.
  std::size_t other = 0;
};

/// The least distance between two tracks at one time, with both afloat and interpolated linearly.
/// Only the pairs that `counts` passes are compared. None if no two were afloat together.
std::optional<Approach> closest_approach(
    std::span<const std::vector<TrackFix>> tracks,
    const std::function<bool(std::size_t, std::size_t)>& counts);

}  // namespace flotilla
