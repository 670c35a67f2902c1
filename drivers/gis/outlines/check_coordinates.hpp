#pragma once

#include "drivers/gis/gdal.hpp"

namespace flotilla::gis {

/// GDAL drops a GeoJSON ring with a malformed position, and the rest of a KML ring after one, and
/// reports neither. This names the first such position, so that no island or zone is lost.
Result<> check_coordinates(GDALDatasetH dataset);

}  // namespace flotilla::gis
