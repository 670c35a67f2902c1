#pragma once

#include <cstdint>
#include <span>

#include "app/pictures/png.hpp"
#include "core/water/grid.hpp"

namespace flotilla::pictures {

/// Evenly spaced colours, each 0xRRGGBB.
using Ramp = std::span<const std::uint32_t>;

// The ramps of the page: Smith and van der Walt's viridis and magma, and Brewer's blue to red.
Ramp viridis();
Ramp magma();
Ramp blue_to_red();

struct ColourScale {
  Ramp ramp;
  double low = 0;
  double high = 1;

  /// From 0 at `low` to 1 at `high`.
  [[nodiscard]] double share(double value) const;
  [[nodiscard]] std::uint32_t colour(double value) const;
};

/// One pixel a cell, or a square of cells if the raster is very fine. Colour spreads a pixel into
/// the cells that have no value, so that it reaches the shoreline when the image is smoothed.
struct PaintedRaster {
  Image image;
  Box bounds;
};
PaintedRaster paint(const Raster& raster, const ColourScale& scale);

}  // namespace flotilla::pictures
