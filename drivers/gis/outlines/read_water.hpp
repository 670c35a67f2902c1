#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "core/result.hpp"
#include "core/water/water_map.hpp"

namespace flotilla {

struct WaterFiles {
  /// Polygons in any vector format, a raster whose valid cells are the water, a PNG mask in which
  /// black is water, or a QGroundControl fence.
  std::filesystem::path map;
  std::vector<std::filesystem::path> keep_out = {};
  std::string crs = {};  ///< For a file that names none; "local" is plain metres.
  double cell_m = 0;     ///< Required for an image with no georeference: the size of its pixels.
  double shore_margin_m = 0;
  /// Keeps only the map's features that have an attribute of this value, in any letter case.
  std::string lake = {};
  /// Keeps only the body of water at this place: longitude and latitude, or the map's own metres.
  std::optional<Point> lake_at = {};
  /// How the user sets `crs` and `cell_m`, up to the value. They are for advice.
  std::string crs_setting = "--set map.crs=";
  std::string cell_setting = "--set map.cell_m=";
};

Result<WaterSpec> read_water(const WaterFiles& files);

/// Whether the place is in polar seas or ice, where most of the Americas lands when
/// latitude and longitude are swapped.
bool looks_swapped(LonLat place);

/// How to read bands. A NetCDF grid has each variable at its first time, or one at every time.
struct BandChoice {
  bool over_time = false;
  std::string variable = {};  ///< The one to follow, if the file has several.
  /// Whether cells take the nearest pixel's value. Interpolating would smooth a speckled raster.
  bool keeps_pixels = false;
};

/// Every band of a raster, resampled into the water's local frame at about its own resolution.
/// Cells with no data take the nearest valid value, so bands can be interpolated up to the shore.
/// A band is named by its description, else `band_1` and so on. Fails if it misses the water.
/// `crs` is for a file that names none.
Result<std::vector<Raster>> read_bands(const std::filesystem::path& file, const WaterSpec& water,
                                       const std::string& crs = {}, const BandChoice& choice = {});

}  // namespace flotilla
