#include <cpl_string.h>
#include <gdal_utils.h>

#include <algorithm>

#include "core/water/geometry/region.hpp"
#include "drivers/gis/gdal.hpp"
#include "drivers/gis/netcdf/netcdf_grid.hpp"
#include "drivers/gis/outlines/read_water.hpp"

namespace flotilla {
namespace {

constexpr double kMaxCellsInBand = 4e6;
constexpr double kMaxCellsInAll = 100e6;

/// The shorter side of a pixel near the origin, in metres.
Result<double> pixel_m(const gis::GeoTransform& place, const gis::Crs& crs, const gis::Crs& local) {
  std::array<Point, 3> corners{};
  if (crs) FLOTILLA_TRY(gis::transform(local, crs, std::span(corners).first(1)));
  corners[1] = corners[0] + Point{place[1], place[4]};
  corners[2] = corners[0] + Point{place[2], place[5]};
  if (crs) FLOTILLA_TRY(gis::transform(crs, local, corners));
  const double side_m =
      std::min(distance_m(corners[0], corners[1]), distance_m(corners[0], corners[2]));
  if (!(side_m > 0 && std::isfinite(side_m))) return invalid("does not cover any of the water");
  return side_m;
}

/// A turned grid is sampled twice as finely as the raster, or interpolating again would blur it.
Grid target_grid(Box box, double source_cell_m, bool is_turned, int bands) {
  const Point size = box.max - box.min;
  const double finest_m =
      std::sqrt(size.x * size.y / std::min(kMaxCellsInBand, kMaxCellsInAll / bands));
  const double cell_m = std::max(source_cell_m / (is_turned ? 2 : 1), finest_m);
  return water::grid_over({box.min - Point{cell_m, cell_m}, box.max + Point{cell_m, cell_m}},
                          cell_m);
}

/// A view of the raster that lies where it is told to.
gis::Dataset placed_view(GDALDatasetH raster, gis::GeoTransform place, const gis::Crs& crs) {
  gis::Dataset view(
      GDALCreateCopy(GDALGetDriverByName("VRT"), "", raster, 0, nullptr, nullptr, nullptr));
  if (view) {
    GDALSetGeoTransform(view.get(), place.data());
    GDALSetSpatialRef(view.get(), crs.get());
  }
  return view;
}

Result<gis::Dataset> warp_to_grid(GDALDatasetH source, const Grid& grid, const gis::Crs& local,
                                  int bands, bool keeps_pixels) {
  gis::Dataset target(GDALCreate(GDALGetDriverByName("MEM"), "", grid.columns, grid.rows, bands,
                                 GDT_Float32, nullptr));
  if (!target || source == nullptr) return invalid("cannot be resampled: {}", CPLGetLastErrorMsg());
  GDALSetGeoTransform(target.get(), gis::geo_transform(grid).data());
  GDALSetSpatialRef(target.get(), local.get());
  // GDAL leaves the target untouched when the source is nowhere near it.
  for (int band = 1; band <= bands; ++band)
    GDALFillRaster(GDALGetRasterBand(target.get(), band), NAN, 0);
  CPLStringList words(CSLTokenizeString(
      "-et 0.01 -dstnodata nan -wo INIT_DEST=NO_DATA -wo UNIFIED_SRC_NODATA=NO -r"));
  words.AddString(keeps_pixels ? "near" : "bilinear");
  const gis::Owned<GDALWarpAppOptions*, GDALWarpAppOptionsFree> options(
      GDALWarpAppOptionsNew(words.List(), nullptr));
  if (GDALWarp(nullptr, target.get(), 1, &source, options.get(), nullptr) == nullptr) {
    return invalid("cannot be resampled: {}", CPLGetLastErrorMsg());
  }
  return target;
}

/// Spreads valid values outwards, a ring of cells at a time.
void fill_gaps(Raster& raster) {
  std::vector<float>& values = raster.values;
  const std::size_t columns = raster.grid.columns;
  std::vector<std::uint32_t> queue;
  for (std::size_t cell = 0; cell < values.size(); ++cell) {
    if (std::isfinite(values[cell])) queue.push_back(cell);
  }
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const std::size_t cell = queue[next];
    const auto spread = [&](bool exists, std::size_t neighbour) {
      if (!exists || std::isfinite(values[neighbour])) return;
      values[neighbour] = values[cell];
      queue.push_back(neighbour);
    };
    spread(cell % columns > 0, cell - 1);
    spread(cell % columns + 1 < columns, cell + 1);
    spread(cell >= columns, cell - columns);
    spread(cell + columns < values.size(), cell + columns);
  }
}

Result<Raster> band_of(GDALDatasetH source, GDALDatasetH warped, int number, const Grid& grid) {
  GDALRasterBandH band = GDALGetRasterBand(source, number);
  Raster raster{GDALGetDescription(band), GDALGetRasterUnitType(band), grid,
                std::vector<float>(grid.size())};
  if (raster.name.empty()) raster.name = fmt::format("band_{}", number);
  if (GDALRasterIO(GDALGetRasterBand(warped, number), GF_Read, 0, 0, grid.columns, grid.rows,
                   raster.values.data(), grid.columns, grid.rows, GDT_Float32, 0, 0) != CE_None) {
    return invalid("band {} cannot be read: {}", number, CPLGetLastErrorMsg());
  }
  const double scale = GDALGetRasterScale(band, nullptr);
  const double offset = GDALGetRasterOffset(band, nullptr);
  for (float& value : raster.values) value = static_cast<float>(value * scale + offset);
  return raster;
}

Result<std::vector<Raster>> bands_of(const std::filesystem::path& file, const WaterSpec& water,
                                     const std::string& stated_crs, const BandChoice& choice) {
  gis::Session session;
  const gis::Dataset source = FLOTILLA_TRY(gis::open_grid(session, file, GDAL_OF_RASTER, choice));
  int count = GDALGetRasterCount(source.get());
  if (count == 0)
    return invalid("has no bands; extract one of its subdatasets with gdal_translate");
  if (count > 1 &&
      GDALGetRasterColorInterpretation(GDALGetRasterBand(source.get(), count)) == GCI_AlphaBand) {
    --count;
  }
  gis::Crs crs = gis::copy_crs(GDALGetSpatialRef(source.get()));
  if (!crs && !stated_crs.empty() && stated_crs != gis::kLocal)
    crs = FLOTILLA_TRY(gis::parse_crs(stated_crs));
  if ((crs && gis::is_placed(source.get())) != water.origin.has_value()) {
    return invalid("cannot be placed on the map, since only {} has a georeference",
                   water.origin ? "the map" : "the raster");
  }
  const gis::Crs local = water.origin ? gis::local_crs(*water.origin) : nullptr;
  if (!local) crs = nullptr;
  const gis::GeoTransform place = FLOTILLA_TRY(gis::placement(source.get(), water.cell_m));
  const Grid grid = target_grid(bounds_of(water.water), FLOTILLA_TRY(pixel_m(place, crs, local)),
                                crs != nullptr, count);
  const gis::Dataset warped = FLOTILLA_TRY(warp_to_grid(placed_view(source.get(), place, crs).get(),
                                                        grid, local, count, choice.keeps_pixels));

  const auto wet_cells = water::Region(FLOTILLA_TRY(merged(water.water))).touched_cells(grid);
  std::vector<Raster> bands;
  for (int number = 1; number <= count; ++number) {
    Raster band = FLOTILLA_TRY(band_of(source.get(), warped.get(), number, grid));
    if (std::ranges::none_of(wet_cells,
                             [&](auto cell) { return std::isfinite(band.values[cell]); })) {
      return invalid(
          "band {} does not cover any of the water; is it of another place, or are the "
          "map's latitude and longitude swapped?",
          number);
    }
    if (std::ranges::count(bands, band.name, &Raster::name) > 0)
      band.name += fmt::format("_{}", number);
    fill_gaps(band);
    bands.push_back(std::move(band));
  }
  return bands;
}

}  // namespace

Result<std::vector<Raster>> read_bands(const std::filesystem::path& file, const WaterSpec& water,
                                       const std::string& crs, const BandChoice& choice) {
  return in_context(file.string(), bands_of(file, water, crs, choice));
}

}  // namespace flotilla
