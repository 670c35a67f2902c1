#pragma once

#include "core/result.hpp"

namespace flotilla {

/// How well boats know their position, and how much room they have to be wrong.
struct DeadReckoning {
  double drift = 0;  ///< The most that the position errs, as a share of the distance; 0 with GPS.
  double shore_margin_m = 0;

  /// Fails unless a boat of that range stays off the shore: all that it can err on one battery must
  /// fit in half the shore margin.
  [[nodiscard]] Result<> check_range(double range_m) const;
};

}  // namespace flotilla
