#include "messages/reckoning.hpp"

#include <cmath>

namespace flotilla {

Result<> check_reckoning(const pb::Mission& mission, double range_m) {
  const double drift = mission.fleet().drift();
  const double margin_m = mission.map().shore_margin_m();
  if (!mission.fleet().gps_denied() || drift * range_m <= margin_m / 2) return {};
  return invalid(
      "with GPS denied a boat may run aground: fleet.drift {:g} over a range of {:.0f} m errs by "
      "up to {:.3g} m; raise map.shore_margin_m to {:.0f}, or cut the range to {:.0f} m",
      drift, range_m, drift * range_m, std::ceil(2 * drift * range_m),
      std::floor(margin_m / 2 / drift));
}

}  // namespace flotilla
