#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/water/polygon.hpp"
#include "drivers/gis/gdal.hpp"

namespace flotilla::gis {

/// Polygons in a file's own coordinates.
struct Outlines {
  std::vector<Polygon> polygons;
  Crs crs;                ///< Null if the file names none and none was stated.
  bool is_local = false;  ///< Plain metres, with no georeference.
};

/// The polygons of one layer, or the areas that its lines enclose.
std::vector<Polygon> layer_polygons(OGRLayerH layer, bool from_lines);

/// One entry for each layer that has areas.
Result<std::vector<Outlines>> vector_outlines(GDALDatasetH dataset, const std::string& crs);

/// The outline of a raster's valid cells, or of an image's black pixels.
Result<Outlines> raster_outlines(GDALDatasetH dataset, const std::string& crs, double pixel_m,
                                 std::string_view pixel_setting);

/// A QGroundControl fence, as longitude and latitude.
struct Fence {
  std::vector<Polygon> inclusions;
  std::vector<Polygon> exclusions;
  bool is_survey = false;  ///< The plan has no inclusion fence, so `inclusions` are its surveys.
};
Result<Fence> read_fence(const std::filesystem::path& file);

}  // namespace flotilla::gis
