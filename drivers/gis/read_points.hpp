#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/point.hpp"
#include "core/result.hpp"

namespace flotilla {

/// Takes each row as text, with the number of its feature or its place in the sheet.
using RowSink = std::function<Result<>(std::span<const std::string> cells, int number)>;

struct PointLayer {
  /// The layer's fields, then the points' x and y, and their z if they have one.
  std::vector<std::string> names;
  std::size_t x_column = 0;
  std::string crs;  ///< Empty if the file names none and none was stated.
};

/// Reads the file's only layer of points. `crs` is for a file that names none.
Result<PointLayer> read_point_layer(const std::filesystem::path& file, const std::string& crs,
                                    const RowSink& sink);
/// Returns its name if the workbook has other sheets.
Result<std::string> read_largest_sheet(const std::filesystem::path& file, const RowSink& sink);

/// Whether a system, given as a code such as EPSG:28992, is in degrees.
Result<bool> is_geographic(const std::string& crs);
/// Turns east and north in `crs` into WGS84 longitude and latitude; infinite where that fails.
Result<> convert_to_wgs84(const std::string& crs, std::span<Point> points);

}  // namespace flotilla
