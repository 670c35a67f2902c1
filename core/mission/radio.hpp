#pragma once

#include <cstddef>

#include "core/mission/disc.hpp"

namespace flotilla {

/// A little less than a radio's range, so that a boat which is told to be in contact surely is.
Disc trusted_reach(Disc range);

/// The least time between a boat's heartbeats at which that many boats can share one radio.
double shared_period_s(std::size_t boats, double rate_bps);

}  // namespace flotilla
