#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/result.hpp"
#include "core/water/grid.hpp"

namespace flotilla {

struct StoredMap {
  std::vector<Raster> bands;
  std::optional<LonLat> origin;  ///< Of the local frame; none for plain metres.
  std::string crs;               ///< That frame as WKT, or empty.
};

/// Reads back what `write_geotiff` wrote, cell for cell.
Result<StoredMap> read_geotiff(const std::filesystem::path& file);

}  // namespace flotilla
