#include "drivers/gis/read_map.hpp"

#include <algorithm>

#include "drivers/gis/gdal.hpp"

namespace flotilla {
namespace {

Result<StoredMap> read_dataset(const std::filesystem::path& file) {
  gis::Session session;
  const gis::Dataset dataset = FLOTILLA_TRY(session.open(file, GDAL_OF_RASTER));
  const gis::GeoTransform place = FLOTILLA_TRY(gis::placement(dataset.get(), 1));
  const Grid grid{{place[0], place[3]},
                  place[1],
                  GDALGetRasterXSize(dataset.get()),
                  GDALGetRasterYSize(dataset.get())};
  StoredMap map;
  if (const gis::Crs crs = gis::copy_crs(GDALGetSpatialRef(dataset.get()))) {
    map.origin = {OSRGetNormProjParm(crs.get(), SRS_PP_CENTRAL_MERIDIAN, 0, nullptr),
                  OSRGetNormProjParm(crs.get(), SRS_PP_LATITUDE_OF_ORIGIN, 0, nullptr)};
    map.crs = GDALGetProjectionRef(dataset.get());
  }
  for (int number = 1; number <= GDALGetRasterCount(dataset.get()); ++number) {
    GDALRasterBandH band = GDALGetRasterBand(dataset.get(), number);
    std::vector<float> values(grid.size());
    if (GDALRasterIO(band, GF_Read, 0, 0, grid.columns, grid.rows, values.data(), grid.columns,
                     grid.rows, GDT_Float32, 0, 0) != CE_None) {
      return invalid("band {} cannot be read: {}", number, session.error());
    }
    std::ranges::replace(values, static_cast<float>(GDALGetRasterNoDataValue(band, nullptr)), NAN);
    map.bands.push_back(
        {GDALGetDescription(band), GDALGetRasterUnitType(band), grid, std::move(values)});
  }
  return map;
}

}  // namespace

Result<StoredMap> read_geotiff(const std::filesystem::path& file) {
  return in_context(file.string(), read_dataset(file));
}

}  // namespace flotilla
