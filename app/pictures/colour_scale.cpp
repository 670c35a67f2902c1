#include "app/pictures/colour_scale.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace flotilla::pictures {
namespace {

constexpr std::array kViridis{0x440154U, 0x472d7bU, 0x3b528bU, 0x2c728eU, 0x21918cU,
                              0x28ae80U, 0x5ec962U, 0xaddc30U, 0xfde725U};
constexpr std::array kMagma{0x1d1147U, 0x51127cU, 0x822681U, 0xb63679U,
                            0xe65164U, 0xfb8861U, 0xfec287U, 0xfcfdbfU};
constexpr std::array kBlueToRed{0x2166acU, 0x4393c3U, 0x92c5deU, 0xd1e5f0U, 0xf7f7f7U,
                                0xfddbc7U, 0xf4a582U, 0xd6604dU, 0xb2182bU};

/// The cell's own value, or else that of a cell `reach` away.
float value_near(const Raster& raster, int column, int row, int reach) {
  const Grid& grid = raster.grid;
  for (const int down : {0, -reach, reach}) {
    for (const int right : {0, -reach, reach}) {
      const std::size_t other_row = std::clamp(row + down, 0, grid.rows - 1);
      const std::size_t other_column = std::clamp(column + right, 0, grid.columns - 1);
      const float value = raster.values[other_row * grid.columns + other_column];
      if (std::isfinite(value)) return value;
    }
  }
  return NAN;
}

}  // namespace

Ramp viridis() { return kViridis; }
Ramp magma() { return kMagma; }
Ramp blue_to_red() { return kBlueToRed; }

double ColourScale::share(double value) const {
  return high > low ? std::clamp((value - low) / (high - low), 0.0, 1.0) : 0.5;
}

std::uint32_t ColourScale::colour(double value) const {
  const double at = share(value) * static_cast<double>(ramp.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(at), ramp.size() - 2);
  std::uint32_t blend = 0;
  for (const unsigned shift : {0U, 8U, 16U}) {
    const double channel = std::lerp(static_cast<std::uint8_t>(ramp[below] >> shift),
                                     static_cast<std::uint8_t>(ramp[below + 1] >> shift),
                                     at - static_cast<double>(below));
    blend |= static_cast<std::uint32_t>(std::lround(channel)) << shift;
  }
  return blend;
}

PaintedRaster paint(const Raster& raster, const ColourScale& scale) {
  constexpr int kMostPixelsASide = 1500;
  constexpr std::uint32_t kOpaque = 0xff000000;
  const Grid& grid = raster.grid;
  const int stride = 1 + std::max(grid.columns, grid.rows) / kMostPixelsASide;
  Image image{(grid.columns + stride - 1) / stride, (grid.rows + stride - 1) / stride, {}};
  for (int row = 0; row < image.rows; ++row) {
    for (int column = 0; column < image.columns; ++column) {
      const float value =
          value_near(raster, column * stride + stride / 2, row * stride + stride / 2, stride);
      image.pixels.push_back(std::isnan(value) ? 0 : kOpaque | scale.colour(value));
    }
  }
  const double pixel_m = grid.cell_m * stride;
  const Box bounds{grid.north_west - Point{0, pixel_m * image.rows},
                   grid.north_west + Point{pixel_m * image.columns, 0}};
  return {std::move(image), bounds};
}

}  // namespace flotilla::pictures
