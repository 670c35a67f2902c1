#pragma once

#include <filesystem>
#include <optional>
#include <span>

#include "core/result.hpp"
#include "core/water/grid.hpp"

namespace flotilla {

/// Writes rasters that share a grid as the bands of one GeoTIFF, with NaN stored as nodata.
/// With no `origin` the file is in plain local metres.
Result<> write_geotiff(const std::filesystem::path& file, std::span<const Raster> bands,
                       std::optional<LonLat> origin);

}  // namespace flotilla
