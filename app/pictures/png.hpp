#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/result.hpp"

namespace flotilla::pictures {

/// Row by row from the top left. Each pixel is 0xFFRRGGBB, or 0 where it is clear.
struct Image {
  int columns = 0;
  int rows = 0;
  std::vector<std::uint32_t> pixels;
};

/// The bytes of a PNG file.
Result<std::string> to_png(Image image);

/// The bytes of a PNG file that has `zoom` pixels for each of the SVG's.
Result<std::string> rasterise(const std::string& svg, double zoom);

}  // namespace flotilla::pictures
