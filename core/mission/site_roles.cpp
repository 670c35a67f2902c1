#include "core/mission/site_roles.hpp"

#include <cmath>
#include <utility>

#include "core/rng.hpp"

namespace flotilla {

SiteRoles draw_site_roles(std::span<const Point> sites, SiteShares shares, std::uint64_t seed) {
  SiteRoles roles;
  Path& left = roles.candidates;
  left.assign(sites.begin(), sites.end());
  Rng rng = Rng(seed).fork("sites");
  const auto draw = [&](double share) {
    const auto count = std::lround(share * static_cast<double>(sites.size()));
    Path drawn;
    while (std::ssize(drawn) < count && left.size() > 1) {
      std::swap(left[rng.below(left.size())], left.back());
      drawn.push_back(left.back());
      left.pop_back();
    }
    return drawn;
  };
  roles.held_out = draw(shares.held_out);
  roles.calibration = draw(shares.calibration);
  roles.fixed = draw(shares.fixed);
  return roles;
}

}  // namespace flotilla
