#pragma once

#include <span>
#include <vector>

#include "core/model/screening/reference_field.hpp"

namespace flotilla::screening {

struct Lag {
  double seconds = 0;
  bool is_delay = false;  ///< Or else the time constant of a first-order response.
};

/// The track as a sensor with no lag would have read it.
Track without_lag(const Track& track, Lag lag);

/// For each of `tracks`, the lag without which they agree best where they cross or pass close; none
/// unless that is far more likely. `fields` are over `pooled`, which holds those `places` of them.
std::vector<Lag> find_lags(std::span<const Track> tracks,
                           std::span<const std::vector<std::size_t>> places,
                           const RobustScales& scales, std::span<const ReferenceField> fields);

}  // namespace flotilla::screening
