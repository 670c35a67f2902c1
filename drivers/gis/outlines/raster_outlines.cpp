#include <gdal_alg.h>

#include <algorithm>
#include <cstdint>

#include "core/water/water_spec.hpp"
#include "drivers/gis/outlines/outlines.hpp"

namespace flotilla::gis {
namespace {

constexpr double kMaxPixels = 150e6;

using Mask = std::vector<std::uint8_t>;

/// Calls `visit` with each row's first cell number and its values, NaN where there is no data.
template <class Visit>
Result<> for_each_row(GDALRasterBandH band, const Visit& visit) {
  const int columns = GDALGetRasterBandXSize(band);
  std::vector<float> values(columns);
  Mask valid(columns);
  for (int row = 0; row < GDALGetRasterBandYSize(band); ++row) {
    const auto read = [&](GDALRasterBandH from, void* into, GDALDataType type) {
      return GDALRasterIO(from, GF_Read, 0, row, columns, 1, into, columns, 1, type, 0, 0) ==
             CE_None;
    };
    if (!read(band, values.data(), GDT_Float32) ||
        !read(GDALGetMaskBand(band), valid.data(), GDT_Byte)) {
      return invalid("is damaged at pixel row {}: {}", row + 1, CPLGetLastErrorMsg());
    }
    for (int column = 0; column < columns; ++column) {
      if (valid[column] == 0) values[column] = NAN;
    }
    visit(static_cast<std::size_t>(row) * columns, values);
  }
  return {};
}

std::vector<GDALRasterBandH> data_bands(GDALDatasetH dataset) {
  std::vector<GDALRasterBandH> bands;
  for (int i = 1; i <= GDALGetRasterCount(dataset); ++i) {
    GDALRasterBandH band = GDALGetRasterBand(dataset, i);
    if (GDALGetRasterColorInterpretation(band) != GCI_AlphaBand) bands.push_back(band);
  }
  return bands;
}

/// Dark in every colour, and not transparent.
Result<Mask> black_pixels(GDALDatasetH dataset, std::size_t size) {
  Mask mask(size, 1);
  for (GDALRasterBandH band : data_bands(dataset)) {
    GDALColorTableH palette = GDALGetRasterColorTable(band);
    const char* stated_bits = GDALGetMetadataItem(band, "NBITS", "IMAGE_STRUCTURE");
    const int bits = stated_bits != nullptr ? std::stoi(stated_bits)
                                            : GDALGetDataTypeSizeBits(GDALGetRasterDataType(band));
    const double mid_grey = std::ldexp(1, bits - 1);
    const auto is_dark = [&](float value) {
      if (palette == nullptr || std::isnan(value)) return value < mid_grey;
      const GDALColorEntry* colour = GDALGetColorEntry(palette, static_cast<int>(value));
      return colour != nullptr && std::max({colour->c1, colour->c2, colour->c3}) < 128 &&
             colour->c4 > 0;
    };
    FLOTILLA_TRY(for_each_row(band, [&](std::size_t first, const std::vector<float>& values) {
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (!is_dark(values[i])) mask[first + i] = 0;
      }
    }));
  }
  return mask;
}

/// Valid in any band: a cloud on one date does not make land.
Result<Mask> valid_cells(GDALDatasetH dataset, std::size_t size) {
  Mask mask(size, 0);
  std::vector<float> levels;
  for (GDALRasterBandH band : data_bands(dataset)) {
    FLOTILLA_TRY(for_each_row(band, [&](std::size_t first, const std::vector<float>& values) {
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (!std::isfinite(values[i])) continue;
        mask[first + i] = 1;
        if (levels.size() < 3 && std::ranges::count(levels, values[i]) == 0) {
          levels.push_back(values[i]);
        }
      }
    }));
  }
  if (levels.size() == 2 && std::ranges::count(mask, 0) == 0) {
    return invalid(
        "holds only {} and {}, and does not say which is land; mark it as nodata, as in "
        "gdal_translate -a_nodata 0",
        levels[0], levels[1]);
  }
  return mask;
}

Result<std::vector<Polygon>> trace(Mask& mask, int columns, int rows, GeoTransform place) {
  const Dataset image(
      GDALCreate(GDALGetDriverByName("MEM"), "", columns, rows, 1, GDT_Byte, nullptr));
  const Dataset vectors(
      GDALCreate(GDALGetDriverByName("Memory"), "", 0, 0, 0, GDT_Unknown, nullptr));
  if (!image || !vectors) return failed("cannot be traced: {}", CPLGetLastErrorMsg());
  GDALSetGeoTransform(image.get(), place.data());
  GDALRasterBandH band = GDALGetRasterBand(image.get(), 1);
  OGRLayerH layer = GDALDatasetCreateLayer(vectors.get(), "water", nullptr, wkbPolygon, nullptr);
  if (GDALRasterIO(band, GF_Write, 0, 0, columns, rows, mask.data(), columns, rows, GDT_Byte, 0,
                   0) != CE_None ||
      GDALPolygonize(band, band, layer, -1, nullptr, nullptr, nullptr) != CE_None) {
    return failed("cannot be traced: {}", CPLGetLastErrorMsg());
  }
  return layer_polygons(layer, false);
}

/// Tracing a photograph would take minutes, only for its outline to be refused.
bool is_speckled(const Mask& mask, int columns) {
  std::size_t corners = 0;
  for (std::size_t i = columns + 1; i < mask.size(); ++i) {
    corners += mask[i] ^ mask[i - 1] ^ mask[i - columns] ^ mask[i - columns - 1];
  }
  return corners > kMaxOutlineVertices;
}

}  // namespace

Result<Outlines> raster_outlines(GDALDatasetH dataset, const std::string& crs, double pixel_m,
                                 std::string_view pixel_setting) {
  const int columns = GDALGetRasterXSize(dataset);
  const int rows = GDALGetRasterYSize(dataset);
  const std::size_t size = static_cast<std::size_t>(columns) * rows;
  if (static_cast<double>(size) > kMaxPixels) {
    return invalid("has {} by {} pixels; the limit is {:.0f} million", columns, rows,
                   kMaxPixels / 1e6);
  }
  const GeoTransform place = FLOTILLA_TRY(placement(dataset, pixel_m, pixel_setting));
  const std::string driver = GDALGetDriverShortName(GDALGetDatasetDriver(dataset));
  const bool is_image =
      driver == "PNG" || driver == "JPEG" || driver == "GIF" || driver == "BMP" ||
      (!is_placed(dataset) && GDALGetRasterDataType(GDALGetRasterBand(dataset, 1)) == GDT_Byte);
  Mask mask = FLOTILLA_TRY(is_image ? black_pixels(dataset, size) : valid_cells(dataset, size));
  if (std::ranges::count(mask, 1) == 0) {
    return invalid("has no water: {}", is_image ? "no pixel is black" : "every cell is nodata");
  }
  if (is_speckled(mask, columns)) {
    return invalid("is too speckled to be a mask of water: its outline has over {} corners",
                   kMaxOutlineVertices);
  }
  Outlines result{FLOTILLA_TRY(trace(mask, columns, rows, place)),
                  copy_crs(GDALGetSpatialRef(dataset)), !is_placed(dataset)};
  if (!result.crs && crs == kLocal) result.is_local = true;
  if (!result.crs && !result.is_local && !crs.empty()) result.crs = FLOTILLA_TRY(parse_crs(crs));
  return result;
}

}  // namespace flotilla::gis
