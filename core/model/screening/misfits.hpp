#pragma once

#include <span>
#include <vector>

#include "core/model/screening/tracks.hpp"

namespace flotilla::screening {

/// A reading that the others' field does not bear.
struct Misfit {
  const Track* track = nullptr;
  std::size_t place = 0;
  double excess = 0;  ///< Over what the rest predict.
  double sd = 0;      ///< Of that prediction.

  [[nodiscard]] const Reading& reading() const { return (*track)[place]; }
};

/// Sets short runs of readings aside, one by one, for as long as that makes the rest a far more
/// probable field. In order of track and place. The cost grows as the cube of the readings.
std::vector<Misfit> find_misfits(std::span<const Track> tracks, const RobustScales& scales,
                                 bool field_changes);

}  // namespace flotilla::screening
