#include "drivers/gis/read_points.hpp"

#include <cpl_conv.h>
#include <cpl_minixml.h>
#include <cpl_string.h>

#include <algorithm>
#include <chrono>

#include "drivers/gis/gdal.hpp"

namespace flotilla {
namespace {

std::vector<std::string> fields_of(OGRFeatureH feature) {
  std::vector<std::string> cells;
  cells.reserve(OGR_F_GetFieldCount(feature));
  for (int i = 0; i < OGR_F_GetFieldCount(feature); ++i) {
    // A NULL read as a number would be 0.
    cells.emplace_back(
        OGR_F_IsFieldSetAndNotNull(feature, i) != 0 ? OGR_F_GetFieldAsString(feature, i) : "");
  }
  return cells;
}

/// Null unless the feature is a single point.
OGRGeometryH point_of(OGRFeatureH feature) {
  OGRGeometryH shape = OGR_F_GetGeometryRef(feature);
  if (shape != nullptr && wkbFlatten(OGR_G_GetGeometryType(shape)) == wkbMultiPoint &&
      OGR_G_GetGeometryCount(shape) == 1) {
    shape = OGR_G_GetGeometryRef(shape, 0);
  }
  const bool is_point = shape != nullptr && OGR_G_IsEmpty(shape) == 0 &&
                        wkbFlatten(OGR_G_GetGeometryType(shape)) == wkbPoint;
  return is_point ? shape : nullptr;
}

GisRows point_rows(OGRLayerH layer) {
  GisRows result{{{}}};
  OGRFeatureDefnH fields = OGR_L_GetLayerDefn(layer);
  for (int i = 0; i < OGR_FD_GetFieldCount(fields); ++i) {
    result.rows[0].emplace_back(OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(fields, i)));
  }
  result.rows[0].insert(result.rows[0].end(), {"point_x", "point_y"});
  while (const gis::Feature feature{OGR_L_GetNextFeature(layer)}) {
    std::vector<std::string>& cells = result.rows.emplace_back(fields_of(feature.get()));
    OGRGeometryH point = point_of(feature.get());
    result.has_points = result.has_points || point != nullptr;
    for (const auto coordinate : {OGR_G_GetX, OGR_G_GetY}) {
      cells.push_back(point != nullptr ? fmt::format("{:.10f}", coordinate(point, 0)) : "");
    }
  }
  return result;
}

std::string wkt_of(const gis::Crs& crs) {
  char* text = nullptr;
  const char* const options[] = {"FORMAT=WKT2", nullptr};
  if (!crs || OSRExportToWktEx(crs.get(), &text, options) != OGRERR_NONE) return {};
  return gis::Owned<char*, VSIFree>(text).get();
}

Result<GisRows> only_point_layer(GDALDatasetH dataset, const std::string& crs) {
  GisRows found;
  OGRLayerH found_in = nullptr;
  // A GPS unit saves its waypoints in the same file as its track.
  OGRLayerH track = GDALDatasetGetLayerByName(dataset, "track_points");
  const bool has_track = track != nullptr && OGR_L_GetFeatureCount(track, TRUE) > 0;
  for (int i = 0; i < GDALDatasetGetLayerCount(dataset); ++i) {
    OGRLayerH layer = GDALDatasetGetLayer(dataset, i);
    if (has_track && layer != track) continue;
    GisRows rows = point_rows(layer);
    if (!rows.has_points) continue;
    if (found_in != nullptr) {
      return invalid("has points in both '{}' and '{}'; save one layer by itself, as with ogr2ogr",
                     OGR_L_GetName(found_in), OGR_L_GetName(layer));
    }
    found = std::move(rows);
    found.crs = wkt_of(FLOTILLA_TRY(gis::layer_crs(dataset, layer, crs)));
    found_in = layer;
  }
  if (has_track) found.notes.emplace_back("only the track is read, and no waypoints");
  return found;
}

/// The others are taken to be notes and charts.
GisRows fullest_sheet(GDALDatasetH workbook) {
  GisRows fullest;
  std::size_t most_cells = 0;
  const int sheets = GDALDatasetGetLayerCount(workbook);
  for (int i = 0; i < sheets; ++i) {
    OGRLayerH sheet = GDALDatasetGetLayer(workbook, i);
    GisRows read;
    while (const gis::Feature row{OGR_L_GetNextFeature(sheet)})
      read.rows.push_back(fields_of(row.get()));
    const std::size_t cells = read.rows.empty() ? 0 : read.rows.size() * read.rows[0].size();
    if (cells <= most_cells) continue;
    if (sheets > 1)
      read.notes.push_back(
          fmt::format("only the largest sheet, '{}', is read", OGR_L_GetName(sheet)));
    fullest = std::move(read);
    most_cells = cells;
  }
  return fullest;
}

/// GDAL counts a workbook's days from 1900 whatever it says.
bool counts_days_from_1904(const std::filesystem::path& file) {
  const std::string part = gis::archive_root(file) + "xl/workbook.xml";
  const CPLXMLTreeCloser tree(CPLParseXMLFile(part.c_str()));
  return tree && CPLTestBool(CPLGetXMLValue(tree.get(), "=workbook.workbookPr.date1904", "0"));
}

/// GDAL writes a date as 2020/06/13, with any time of day after it.
void move_to_1904(std::string& cell) {
  constexpr int kDaysFrom1900 = 1462;
  constexpr std::size_t kDateLength = 10;
  OGRField field;
  if (cell.size() < kDateLength || cell[4] != '/' || OGRParseDate(cell.c_str(), &field, 0) == 0)
    return;
  const std::chrono::year_month_day date =
      std::chrono::sys_days(std::chrono::year(field.Date.Year) / field.Date.Month /
                            field.Date.Day) +
      std::chrono::days(kDaysFrom1900);
  cell.replace(0, kDateLength,
               fmt::format("{}/{:02}/{:02}", static_cast<int>(date.year()),
                           static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day())));
}

bool is_workbook(const std::filesystem::path& file) {
  return gis::has_extension(file, {".xlsx", ".xls", ".ods"});
}

}  // namespace

bool holds_features(const std::filesystem::path& file) {
  return is_workbook(file) ||
         gis::has_extension(file, {".gpkg", ".shp", ".zip", ".geojson", ".json", ".kml", ".kmz",
                                   ".gpx", ".gml", ".fgb"});
}

Result<GisRows> read_features(const std::filesystem::path& file, const std::string& crs) {
  // A sheet's header is found as a text file's is, since it too may have a preamble.
  const CPLConfigOptionSetter xlsx("OGR_XLSX_HEADERS", "DISABLE", false);
  const CPLConfigOptionSetter xls("OGR_XLS_HEADERS", "DISABLE", false);
  const CPLConfigOptionSetter ods("OGR_ODS_HEADERS", "DISABLE", false);
  gis::Session session;
  const gis::Dataset dataset = FLOTILLA_TRY(session.open(file, GDAL_OF_VECTOR));
  GisRows result = is_workbook(file) ? fullest_sheet(dataset.get())
                                     : FLOTILLA_TRY(only_point_layer(dataset.get(), crs));
  FLOTILLA_TRY(session.check());
  if (!is_workbook(file) && !result.has_points) return invalid("holds no points");
  if (gis::has_extension(file, {".xlsx"}) && counts_days_from_1904(file)) {
    for (std::vector<std::string>& row : result.rows) std::ranges::for_each(row, move_to_1904);
  }
  return result;
}

Result<bool> is_geographic(const std::string& crs) {
  const gis::Session session;
  return OSRIsGeographic(FLOTILLA_TRY(gis::parse_crs(crs)).get()) != 0;
}

Result<> convert_to_wgs84(const std::string& crs, std::span<Point> points) {
  const gis::Session session;
  return gis::transform(FLOTILLA_TRY(gis::parse_crs(crs)), gis::wgs84(), points);
}

}  // namespace flotilla
