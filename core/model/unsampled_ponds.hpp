#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/water/water_map.hpp"

namespace flotilla {

/// Water whose cells touch those of no other.
struct Pond {
  Point place;  ///< One of its cells, near the middle.
  double area_m2 = 0;
  std::vector<std::uint32_t> cells;
};

/// The ponds in which nothing was measured, largest first. `values` has one for each of
/// `positions`, or NaN. A reading on land counts for the nearest pond. With no readings, none.
std::vector<Pond> unsampled_ponds(const WaterMap& water, std::span<const Point> positions,
                                  std::span<const double> values);

/// Sets the ponds' cells to NaN.
void leave_empty(std::span<const Pond> ponds, std::span<Raster> bands);

/// Such as "the pond of 3.2 ha at lon 14.33 lat 46.12 has no readings, and is left empty". With no
/// georeference, `offset` is added to the place.
std::string describe(std::span<const Pond> ponds, const WaterMap& water, Point offset = {});

}  // namespace flotilla
