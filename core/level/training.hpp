#pragma once

#include <cstddef>
#include <span>

#include "core/level/rollout.hpp"
#include "core/result.hpp"

namespace flotilla::level {

/// Has four robots with the cooperative Kalman filter follow the contours between `places`, from
/// random starts and in both directions, until they have made `points` steps.
Result<std::vector<Rollout>> collect_runs(const TestField& field, Settings settings,
                                          std::span<const Point> places, std::size_t points,
                                          Rng& rng);

struct Trained {
  Networks networks;
  /// The root mean square error in the gradient's turn in a step, on windows kept out of the
  /// training: of the networks, and of expecting no turn.
  double turn_error_rad = 0;
  double plain_turn_error_rad = 0;
};

Result<Trained> train(std::span<const Rollout> runs, const Settings& settings, int epochs,
                      Rng& rng);

}  // namespace flotilla::level
