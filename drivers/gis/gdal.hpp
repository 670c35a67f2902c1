#pragma once

// What the sources of this folder share. Nothing outside it includes GDAL.

#include <gdal.h>
#include <ogr_api.h>
#include <ogr_srs_api.h>

#include <array>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/point.hpp"
#include "core/result.hpp"
#include "core/water/grid.hpp"

namespace flotilla::gis {

template <auto Release>
struct Releaser {
  template <class T>
  void operator()(T* handle) const {
    Release(handle);
  }
};
template <class Handle, auto Release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Release>>;

using Dataset = Owned<GDALDatasetH, GDALClose>;
using Feature = Owned<OGRFeatureH, OGR_F_Destroy>;
/// Its axes are always east then north, whatever order the authority gives.
using Crs = Owned<OGRSpatialReferenceH, OSRRelease>;
using GeoTransform = std::array<double, 6>;

/// Readies GDAL, and keeps its errors for our own messages instead of printing them.
class Session {
 public:
  Session();
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  /// The first error since this began, or nothing.
  [[nodiscard]] const std::string& error() const { return error_; }
  /// Fails if GDAL has reported an error, as it does on reaching the cut in a truncated file.
  [[nodiscard]] Result<> check() const;

  /// Opens a local file, which may be a zip archive. `kinds` are GDAL_OF_VECTOR and GDAL_OF_RASTER.
  Result<Dataset> open(const std::filesystem::path& file, unsigned kinds);

 private:
  std::string error_;
};

/// In any letter case.
bool has_extension(const std::filesystem::path& file,
                   std::initializer_list<const char*> extensions);

/// The prefix by which GDAL finds the files of a zip archive, and their names.
std::string archive_root(const std::filesystem::path& file);
std::vector<std::string> archive_members(const std::filesystem::path& file);

bool is_geojson(GDALDatasetH dataset);

/// Stated in place of a system, for plain metres with no georeference.
inline constexpr std::string_view kLocal = "local";

/// From an EPSG code, WKT or a PROJ string.
Result<Crs> parse_crs(const std::string& text);
/// Null for null, and for a system that is not tied to the Earth.
Crs copy_crs(OGRSpatialReferenceH crs);
Crs wgs84();
Crs local_crs(LonLat origin);
/// The system of a vector layer: the one that it names, else `stated` unless that is `kLocal`,
/// else null.
Result<Crs> layer_crs(GDALDatasetH dataset, OGRLayerH layer, const std::string& stated);

/// Moves the points from one system to the other. One that cannot be moved becomes infinite.
Result<> transform(const Crs& from, const Crs& to, std::span<Point> points);

GeoTransform geo_transform(const Grid& grid);
/// Where a raster lies. An image with no georeference has pixels of `pixel_m` and its south-west
/// corner at zero. `pixel_setting` is how the user gives that, up to the value.
Result<GeoTransform> placement(GDALDatasetH raster, double pixel_m,
                               std::string_view pixel_setting = "--set map.cell_m=");
bool is_placed(GDALDatasetH raster);

}  // namespace flotilla::gis
