#pragma once

#include <filesystem>

#include "drivers/gis/gdal.hpp"
#include "drivers/gis/outlines/read_water.hpp"

namespace flotilla::gis {

/// Opens any map or raster. A NetCDF grid comes as one raster with the bands that `choice` asks
/// for, each at the level nearest to the surface, and in WGS84 if its axes are CF's degrees.
Result<Dataset> open_grid(Session& session, const std::filesystem::path& file, unsigned kinds,
                          const BandChoice& choice = {});

}  // namespace flotilla::gis
