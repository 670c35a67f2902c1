#include "drivers/gis/gdal.hpp"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <cpl_vsi.h>

#include <algorithm>
#include <fstream>
#include <mutex>
#include <vector>

namespace flotilla::gis {
namespace {

void keep_first_error(CPLErr level, CPLErrorNum /*number*/, const char* text) {
  auto& error = *static_cast<std::string*>(CPLGetErrorHandlerUserData());
  if (level >= CE_Failure && error.empty()) error = text;
}

Dataset open_path(const std::string& path, unsigned kinds) {
  return Dataset(GDALOpenEx(path.c_str(), kinds | GDAL_OF_READONLY, nullptr, nullptr, nullptr));
}

/// The one data set in an archive, in whichever folder of it.
Result<std::string> archive_member(const std::filesystem::path& file) {
  std::string found;
  for (const std::string& name : archive_members(file)) {
    if (!has_extension(name, {".shp", ".gpkg", ".geojson", ".kml", ".tif", ".tiff"})) continue;
    if (!found.empty()) return invalid("holds both {} and {}; unzip it and name one", found, name);
    found = name;
  }
  if (found.empty()) return invalid("is not a readable zip archive with a shapefile or other map");
  return archive_root(file) + found;
}

Crs with_east_first(OGRSpatialReferenceH crs) {
  OSRSetAxisMappingStrategy(crs, OAMS_TRADITIONAL_GIS_ORDER);
  return Crs(crs);
}

}  // namespace

Session::Session() {
  static std::once_flag registered;
  std::call_once(registered, GDALAllRegister);
  CPLPushErrorHandlerEx(keep_first_error, &error_);
}

Session::~Session() { CPLPopErrorHandler(); }

Result<> Session::check() const {
  if (error_.empty()) return {};
  return invalid("cannot be read: {}", error_);
}

Result<Dataset> Session::open(const std::filesystem::path& file, unsigned kinds) {
  std::error_code ignored;
  if (!std::filesystem::exists(file, ignored)) return invalid("no such file");
  if (!std::ifstream(file)) return invalid("cannot be read: permission denied");
  if (std::filesystem::is_empty(file, ignored)) return invalid("is empty");
  const bool zipped = has_extension(file, {".zip"});
  Dataset dataset = open_path(
      zipped ? FLOTILLA_TRY(archive_member(file)) : std::filesystem::absolute(file).string(),
      kinds);
  if (!dataset) {
    FLOTILLA_TRY(check());
    return invalid("is not in a {} format that GDAL reads, or is not saved as UTF-8",
                   kinds == GDAL_OF_RASTER ? "raster" : "map");
  }
  error_.clear();  // Drivers that were tried first may have complained.
  return dataset;
}

bool has_extension(const std::filesystem::path& file,
                   std::initializer_list<const char*> extensions) {
  return std::ranges::any_of(extensions, [&](const char* extension) {
    return EQUAL(file.extension().c_str(), extension);
  });
}

std::string archive_root(const std::filesystem::path& file) {
  return fmt::format("/vsizip/{{{}}}/", std::filesystem::absolute(file).string());
}

std::vector<std::string> archive_members(const std::filesystem::path& file) {
  std::string root = archive_root(file);
  root.pop_back();  // After a closing slash, GDAL does not look into the archive's folders.
  const CPLStringList names(VSIReadDirRecursive(root.c_str()));
  std::vector<std::string> members;
  for (int i = 0; i < names.size(); ++i) {
    if (!STARTS_WITH(names[i], "__MACOSX")) members.emplace_back(names[i]);
  }
  return members;
}

bool is_geojson(GDALDatasetH dataset) {
  return EQUAL(GDALGetDriverShortName(GDALGetDatasetDriver(dataset)), "GeoJSON");
}

Result<Crs> parse_crs(const std::string& text) {
  Crs crs(OSRNewSpatialReference(nullptr));
  const bool bare_code = text.find_first_not_of("0123456789") == std::string::npos;
  // GDAL would fetch an address that it does not know.
  if (text.starts_with("http") ||
      OSRSetFromUserInput(crs.get(), (bare_code ? "EPSG:" + text : text).c_str()) != OGRERR_NONE) {
    return invalid("'{}' is not a known coordinate system; give a code such as EPSG:32633", text);
  }
  return with_east_first(crs.release());
}

Crs copy_crs(OGRSpatialReferenceH crs) {
  if (crs == nullptr || OSRIsLocal(crs) != 0) return nullptr;
  // A GeoPackage gives a layer with no system one that is named so.
  const char* name = OSRGetName(crs);
  if (name != nullptr && STARTS_WITH_CI(name, "Undefined")) return nullptr;
  return with_east_first(OSRClone(crs));
}

Crs wgs84() {
  Crs crs = with_east_first(OSRNewSpatialReference(nullptr));
  OSRSetWellKnownGeogCS(crs.get(), "WGS84");
  return crs;
}

Crs local_crs(LonLat origin) {
  Crs crs = wgs84();
  OSRSetProjCS(crs.get(), "Flotilla local frame");
  OSRSetTM(crs.get(), origin.lat, origin.lon, 1, 0, 0);
  OSRSetLinearUnits(crs.get(), SRS_UL_METER, 1);
  return crs;
}

Result<Crs> layer_crs(GDALDatasetH dataset, OGRLayerH layer, const std::string& stated) {
  Crs own = copy_crs(OGR_L_GetSpatialRef(layer));
  // GeoJSON that names no system is reported as WGS84.
  const bool assumed = own && OSRIsGeographic(own.get()) != 0 && is_geojson(dataset);
  if (stated.empty() || (own && !assumed)) return own;
  OGREnvelope extent;
  const bool may_be_degrees = assumed && OGR_L_GetExtent(layer, &extent, 1) == OGRERR_NONE &&
                              std::max(-extent.MinX, extent.MaxX) <= 360 &&
                              std::max(-extent.MinY, extent.MaxY) <= 180;
  // A plot in metres has small numbers too, but no plot is under a metre wide.
  if (may_be_degrees && (stated != kLocal || extent.MaxX - extent.MinX < 1)) return own;
  return stated == kLocal ? Crs() : parse_crs(stated);
}

Result<> transform(const Crs& from, const Crs& to, std::span<Point> points) {
  const Owned<OGRCoordinateTransformationH, OCTDestroyCoordinateTransformation> operation(
      OCTNewCoordinateTransformation(from.get(), to.get()));
  if (!operation) return invalid("'{}' cannot be converted to WGS84", OSRGetName(from.get()));
  std::vector<double> xs;
  std::vector<double> ys;
  for (const Point point : points) {
    xs.push_back(point.x);
    ys.push_back(point.y);
  }
  OCTTransform(operation.get(), static_cast<int>(xs.size()), xs.data(), ys.data(), nullptr);
  for (std::size_t i = 0; i < points.size(); ++i) points[i] = {xs[i], ys[i]};
  return {};
}

GeoTransform geo_transform(const Grid& grid) {
  return {grid.north_west.x, grid.cell_m, 0, grid.north_west.y, 0, -grid.cell_m};
}

bool is_placed(GDALDatasetH raster) {
  GeoTransform ignored;
  return GDALGetGeoTransform(raster, ignored.data()) == CE_None;
}

Result<GeoTransform> placement(GDALDatasetH raster, double pixel_m,
                               std::string_view pixel_setting) {
  GeoTransform own;
  if (GDALGetGeoTransform(raster, own.data()) == CE_None) return own;
  if (!(pixel_m > 0)) {
    return invalid("has no georeference; give the size of its pixels, as in {}10", pixel_setting);
  }
  return geo_transform({{0, GDALGetRasterYSize(raster) * pixel_m}, pixel_m});
}

}  // namespace flotilla::gis
