#include "core/mission/radio.hpp"

namespace flotilla {

Disc trusted_reach(Disc range) {
  constexpr double kTrustedShare = 0.97;
  return {range.centre, range.radius_m * kTrustedShare};
}

double shared_period_s(std::size_t boats, double rate_bps) {
  constexpr double kExchangeBits = 8 * 160;  // A brief heartbeat and its order.
  constexpr double kShareOfLink = 0.3;       // The rest is for samples, tracks and tasks.
  return static_cast<double>(boats) * kExchangeBits / (kShareOfLink * rate_bps);
}

}  // namespace flotilla
