#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/model/prior.hpp"
#include "core/point.hpp"

namespace flotilla::horizon {

/// A reading that has been taken, or is forecast.
struct Visit {
  Point position;
  double time_s = 0;
  std::uint8_t lender = 0;  ///< As in `Prior::forecast`: 0 unless it is of a related parameter.
};

/// All that one boat's decision looks at. Its size does not depend on the fleet or the mission.
struct Neighbourhood {
  Path targets;                 ///< The places over which the error is averaged.
  std::vector<double> weights;  ///< One a target.
  std::vector<Visit> known;     ///< The readings among them, and the neighbours' forecast ones.
  double spacing_m = 0;         ///< Between readings here, once the plan has been sailed.
  double time_s = 0;
  double ageing_mps = 0;  ///< As in `Prior`, and so are the lenders.
  std::span<const Lender> lenders = {};
};

}  // namespace flotilla::horizon
