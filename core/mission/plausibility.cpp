#include "core/mission/plausibility.hpp"

#include <cmath>

namespace flotilla {

std::string_view implausibility(double value, PlausibleRange range, Point position,
                                const WaterMap& water) {
  // Outlines are coarse and levels change, so a true fix may lie this far up the mapped bank.
  constexpr double kMaxInlandM = 50;
  constexpr double kMaxInlandMargins = 2;
  if (std::isnan(value)) return {};
  const double max_inland_m = kMaxInlandM + kMaxInlandMargins * water.margin_m();
  if (!water.is_water(position) && water.clearance_m(position) < -max_inland_m) return "off-water";
  return value >= range.lowest && value <= range.highest ? "" : "out-of-range";
}

}  // namespace flotilla
