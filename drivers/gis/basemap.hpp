#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "core/point.hpp"
#include "core/result.hpp"

namespace flotilla {

/// A picture to put under a map: any raster that GDAL reads and can place, such as a GeoTIFF, an
/// image with a world file, or the tiles of an MBTiles or GeoPackage file.
struct Basemap {
  std::filesystem::path file;
  std::optional<LonLat> origin = {};  ///< Of the local frame; none with no georeference.
  std::string crs = {};               ///< For a file that names no coordinate system.
};

struct BasemapPicture {
  std::string png;
  bool is_blank = true;
};

/// Whether the file holds a picture, and says where it lies.
Result<> check_basemap(const std::filesystem::path& file);

/// What lies in `view` of the local frame, transparent where the file has nothing. Values of more
/// than 8 bits are stretched over their range. Any thread may call it.
Result<BasemapPicture> draw_basemap(const Basemap& basemap, Box view, int columns, int rows);

}  // namespace flotilla
