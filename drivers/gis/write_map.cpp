#include "drivers/gis/write_map.hpp"

#include <algorithm>

#include "drivers/gis/gdal.hpp"
#include "drivers/storage/files.hpp"

namespace flotilla {
namespace {

constexpr float kNoData = -9999;

bool write_band(GDALRasterBandH band, const Raster& raster) {
  GDALSetDescription(band, raster.name.c_str());
  if (!raster.unit.empty()) GDALSetRasterUnitType(band, raster.unit.c_str());
  GDALSetRasterNoDataValue(band, kNoData);
  std::vector<float> values = raster.values;
  std::ranges::replace(values, kNoData, std::nextafter(kNoData, 0.0F));
  std::ranges::replace_if(values, [](float value) { return std::isnan(value); }, kNoData);
  const Grid& grid = raster.grid;
  return GDALRasterIO(band, GF_Write, 0, 0, grid.columns, grid.rows, values.data(), grid.columns,
                      grid.rows, GDT_Float32, 0, 0) == CE_None;
}

bool write_dataset(const std::filesystem::path& file, std::span<const Raster> bands,
                   std::optional<LonLat> origin) {
  const Grid& grid = bands[0].grid;
  const char* const options[] = {"COMPRESS=DEFLATE", "ZLEVEL=1", "PREDICTOR=3", "INTERLEAVE=BAND",
                                 nullptr};
  const gis::Dataset dataset(GDALCreate(GDALGetDriverByName("GTiff"), file.c_str(), grid.columns,
                                        grid.rows, static_cast<int>(bands.size()), GDT_Float32,
                                        options));
  if (!dataset) return false;
  GDALSetGeoTransform(dataset.get(), gis::geo_transform(grid).data());
  if (origin) GDALSetSpatialRef(dataset.get(), gis::local_crs(*origin).get());
  int number = 0;
  return std::ranges::all_of(bands, [&](const Raster& band) {
    return write_band(GDALGetRasterBand(dataset.get(), ++number), band);
  });
}

}  // namespace

Result<> write_geotiff(const std::filesystem::path& file, std::span<const Raster> bands,
                       std::optional<LonLat> origin) {
  if (bands.empty() || std::ranges::any_of(bands, [&](const Raster& band) {
        return band.values.size() != bands[0].grid.size();
      })) {
    return failed("{}: the bands do not share one grid", file.string());
  }
  FLOTILLA_TRY(replace_file_by(file, [&](const std::filesystem::path& draft) -> Result<> {
    const gis::Session session;
    if (write_dataset(draft, bands, origin) && session.error().empty()) return {};
    return failed("cannot write {}: {}", file.string(), session.error());
  }));
  std::error_code error;
  // GIS programs keep a map's statistics here, and would colour the new map by the old ones.
  std::filesystem::remove(file.string() + ".aux.xml", error);
  return {};
}

}  // namespace flotilla
