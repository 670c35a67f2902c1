#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "core/point.hpp"
#include "core/result.hpp"

namespace flotilla {

/// The rows of a GIS point layer or of a workbook's largest sheet, as text.
struct GisRows {
  /// A point layer starts with its field names, and its last two columns are the points' x and y.
  std::vector<std::vector<std::string>> rows;
  bool has_points = false;
  std::string crs = {};  ///< Of the points; empty if the file names none and none was stated.
  std::vector<std::string> notes = {};
};

/// Whether the file's extension is one that `read_features` is for.
bool holds_features(const std::filesystem::path& file);
/// `crs` is for a file that names none.
Result<GisRows> read_features(const std::filesystem::path& file, const std::string& crs);

/// Whether a system, given as a code such as EPSG:28992, is in degrees.
Result<bool> is_geographic(const std::string& crs);
/// Turns east and north in `crs` into WGS84 longitude and latitude; infinite where that fails.
Result<> convert_to_wgs84(const std::string& crs, std::span<Point> points);

}  // namespace flotilla
