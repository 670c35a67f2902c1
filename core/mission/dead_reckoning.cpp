#include "core/mission/dead_reckoning.hpp"

#include <cmath>

namespace flotilla {

Result<> DeadReckoning::check_range(double range_m) const {
  if (drift * range_m <= shore_margin_m / 2) return {};
  return invalid(
      "with GPS denied a boat may run aground: fleet.drift {:g} over a range of {:.0f} m errs by "
      "up to {:.3g} m; raise map.shore_margin_m to {:.0f}, or cut the range to {:.0f} m",
      drift, range_m, drift * range_m, std::ceil(2 * drift * range_m),
      std::floor(shore_margin_m / 2 / drift));
}

}  // namespace flotilla
