#include "drivers/gis/basemap.hpp"

#include <cpl_string.h>
#include <cpl_vsi.h>
#include <fmt/format.h>
#include <gdal_utils.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "drivers/gis/gdal.hpp"

namespace flotilla {
namespace {

constexpr int kChannels = 4;  // Red, green, blue and alpha.
constexpr int kAlpha = 3;
constexpr double kFullByte = 255;

using Pixels = std::vector<std::uint8_t>;

Result<gis::Dataset> open_picture(gis::Session& session, const std::filesystem::path& file) {
  gis::Dataset picture = FLOTILLA_TRY(session.open(file, GDAL_OF_RASTER));
  if (GDALGetRasterCount(picture.get()) == 0)
    return invalid("holds no picture, or several; vector tiles are not drawn");
  if (!gis::is_placed(picture.get()))
    return invalid("has no georeference; save it as a GeoTIFF, or with a world file beside it");
  return picture;
}

bool may_be_degrees(GDALDatasetH picture) {
  constexpr double kMaxLon = 360;
  constexpr double kMaxLat = 90;
  gis::GeoTransform place{};
  GDALGetGeoTransform(picture, place.data());
  return std::abs(place[0]) <= kMaxLon && std::abs(place[3]) <= kMaxLat &&
         std::abs(place[1]) * GDALGetRasterXSize(picture) <= kMaxLon;
}

/// Null on a map with no georeference, whose metres the picture shares.
Result<gis::Crs> crs_of(GDALDatasetH picture, const Basemap& basemap) {
  gis::Crs own = gis::copy_crs(GDALGetSpatialRef(picture));
  if (own && !basemap.origin) return invalid("is placed on the Earth, and the map is not");
  if (own || !basemap.origin) return own;
  if (may_be_degrees(picture)) return gis::wgs84();
  if (!basemap.crs.empty()) return gis::parse_crs(basemap.crs);
  return invalid("names no coordinate system; add one with `gdal_translate -a_srs`");
}

void add_crs(const char* flag, const gis::Crs& crs, CPLStringList& words) {
  char* text = nullptr;
  OSRExportToWkt(crs.get(), &text);
  words.AddString(flag);
  words.AddStringDirectly(text);
}

GDALColorTableH palette_of(GDALDatasetH picture) {
  return GDALGetRasterColorTable(GDALGetRasterBand(picture, 1));
}

/// The picture's own bands, and then alpha. GDAL picks the overview or tile level that suits.
Result<gis::Dataset> warp_to_view(GDALDatasetH picture, const Basemap& basemap, Box view,
                                  int columns, int rows) {
  CPLStringList words(CSLTokenizeString(
      fmt::format("-of MEM -dstalpha -wo DST_ALPHA_MAX=255 -r {} -te {} {} {} {} -ts {} {}",
                  palette_of(picture) != nullptr ? "near" : "bilinear", view.min.x, view.min.y,
                  view.max.x, view.max.y, columns, rows)
          .c_str()));
  if (const gis::Crs crs = FLOTILLA_TRY(crs_of(picture, basemap)); crs && basemap.origin) {
    add_crs("-s_srs", crs, words);
    add_crs("-t_srs", gis::local_crs(*basemap.origin), words);
  }
  const gis::Owned<GDALWarpAppOptions*, GDALWarpAppOptionsFree> options(
      GDALWarpAppOptionsNew(words.List(), nullptr));
  gis::Dataset warped(GDALWarp("", nullptr, 1, &picture, options.get(), nullptr));
  if (!warped) return invalid("cannot be projected: {}", CPLGetLastErrorMsg());
  return warped;
}

/// The band that is marked as that colour; else the first three in order, or one grey.
int band_for(int channel, GDALDatasetH warped) {
  const int colour_bands = GDALGetRasterCount(warped) - 1;
  if (channel == kAlpha) return colour_bands + 1;
  for (int band = 1; band <= colour_bands; ++band) {
    if (GDALGetRasterColorInterpretation(GDALGetRasterBand(warped, band)) == GCI_RedBand + channel)
      return band;
  }
  return colour_bands >= 3 ? channel + 1 : 1;
}

Result<Pixels> read_pixels(GDALDatasetH picture, GDALDatasetH warped, int columns, int rows) {
  std::vector<float> values(static_cast<std::size_t>(columns) * rows);
  Pixels pixels(values.size() * kChannels);
  GDALColorTableH palette = palette_of(picture);
  for (int channel = 0; channel < kChannels; ++channel) {
    const int band = band_for(channel, warped);
    if (GDALRasterIO(GDALGetRasterBand(warped, band), GF_Read, 0, 0, columns, rows, values.data(),
                     columns, rows, GDT_Float32, 0, 0) != CE_None) {
      return invalid("cannot be read: {}", CPLGetLastErrorMsg());
    }
    std::array<double, 2> range = {0, kFullByte};
    GDALRasterBandH own = channel == kAlpha ? nullptr : GDALGetRasterBand(picture, band);
    if (own != nullptr && palette == nullptr && GDALGetRasterDataType(own) != GDT_Byte)
      GDALComputeRasterMinMax(own, 1, range.data());
    const double gain = range[1] > range[0] ? kFullByte / (range[1] - range[0]) : 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      double level = (values[i] - range[0]) * gain;
      if (palette != nullptr && channel != kAlpha) {
        const GDALColorEntry* entry = GDALGetColorEntry(palette, static_cast<int>(values[i]));
        level = entry == nullptr ? 0 : std::array{entry->c1, entry->c2, entry->c3}[channel];
      }
      pixels[i * kChannels + channel] =
          level > 0 ? static_cast<std::uint8_t>(std::min(level, kFullByte)) : 0;
    }
  }
  return pixels;
}

Result<std::string> png_of(Pixels& pixels, int columns, int rows) {
  const gis::Dataset image(
      GDALCreate(GDALGetDriverByName("MEM"), "", columns, rows, kChannels, GDT_Byte, nullptr));
  const std::string path = fmt::format("/vsimem/basemap-{}.png", fmt::ptr(pixels.data()));
  const char* const options[] = {"ZLEVEL=1", nullptr};
  const bool written = image &&
                       GDALDatasetRasterIO(image.get(), GF_Write, 0, 0, columns, rows,
                                           pixels.data(), columns, rows, GDT_Byte, kChannels,
                                           nullptr, kChannels, kChannels * columns, 1) == CE_None &&
                       gis::Dataset(GDALCreateCopy(GDALGetDriverByName("PNG"), path.c_str(),
                                                   image.get(), 0, options, nullptr, nullptr));
  vsi_l_offset size = 0;
  const gis::Owned<GByte*, VSIFree> bytes(VSIGetMemFileBuffer(path.c_str(), &size, 1));
  if (!written || !bytes) return failed("cannot be drawn: {}", CPLGetLastErrorMsg());
  return std::string(bytes.get(), bytes.get() + size);
}

Result<BasemapPicture> draw(const Basemap& basemap, Box view, int columns, int rows) {
  gis::Session session;
  const gis::Dataset picture = FLOTILLA_TRY(open_picture(session, basemap.file));
  const gis::Dataset warped =
      FLOTILLA_TRY(warp_to_view(picture.get(), basemap, view, columns, rows));
  Pixels pixels = FLOTILLA_TRY(read_pixels(picture.get(), warped.get(), columns, rows));
  BasemapPicture drawn{FLOTILLA_TRY(png_of(pixels, columns, rows))};
  for (std::size_t i = kAlpha; i < pixels.size(); i += kChannels) drawn.is_blank &= pixels[i] == 0;
  return drawn;
}

}  // namespace

Result<> check_basemap(const std::filesystem::path& file) {
  gis::Session session;
  FLOTILLA_TRY(in_context(file, open_picture(session, file)));
  return {};
}

Result<BasemapPicture> draw_basemap(const Basemap& basemap, Box view, int columns, int rows) {
  return in_context(basemap.file, draw(basemap, view, columns, rows));
}

}  // namespace flotilla
