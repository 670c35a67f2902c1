#pragma once

#include <cstdint>
#include <span>

#include "core/point.hpp"

namespace flotilla {

/// The shares of a simulated survey's sites that no vehicle visits.
struct SiteShares {
  double fixed = 0;
  double calibration = 0;
  double held_out = 0;
};

struct SiteRoles {
  Path fixed;        ///< A sensor stands there from the start.
  Path calibration;  ///< Likewise, but its readings only judge the models.
  Path held_out;     ///< Never measured, and used for the scores.
  Path candidates;   ///< For the vehicles.
};

/// Draws each site's role from the seed. One site at least stays a candidate.
SiteRoles draw_site_roles(std::span<const Point> sites, SiteShares shares, std::uint64_t seed);

}  // namespace flotilla
