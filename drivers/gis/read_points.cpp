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

/// A multipoint, as soundings often are, gives each of its points.
std::vector<OGRGeometryH> points_of(OGRFeatureH feature) {
  OGRGeometryH shape = OGR_F_GetGeometryRef(feature);
  if (shape == nullptr) return {};
  const OGRwkbGeometryType type = wkbFlatten(OGR_G_GetGeometryType(shape));
  std::vector<OGRGeometryH> points;
  if (type == wkbPoint) points.push_back(shape);
  for (int i = 0; type == wkbMultiPoint && i < OGR_G_GetGeometryCount(shape); ++i)
    points.push_back(OGR_G_GetGeometryRef(shape, i));
  std::erase_if(points, OGR_G_IsEmpty);
  return points;
}

bool has_points(OGRLayerH layer) {
  while (const gis::Feature feature{OGR_L_GetNextFeature(layer)}) {
    if (!points_of(feature.get()).empty()) return true;
  }
  return false;
}

Result<PointLayer> point_rows(OGRLayerH layer, const RowSink& sink) {
  PointLayer result;
  OGRFeatureDefnH fields = OGR_L_GetLayerDefn(layer);
  for (int i = 0; i < OGR_FD_GetFieldCount(fields); ++i)
    result.names.emplace_back(OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(fields, i)));
  result.x_column = result.names.size();
  result.names.insert(result.names.end(), {"point_x", "point_y"});
  bool has_heights = false;
  int number = 0;
  OGR_L_ResetReading(layer);
  while (const gis::Feature feature{OGR_L_GetNextFeature(layer)}) {
    std::vector<std::string> cells = fields_of(feature.get());
    const std::vector<OGRGeometryH> points = points_of(feature.get());
    ++number;
    if (points.empty()) FLOTILLA_TRY(sink(cells, number));
    for (OGRGeometryH point : points) {
      cells.resize(result.x_column);
      for (const auto coordinate : {OGR_G_GetX, OGR_G_GetY})
        cells.push_back(fmt::format("{:.10f}", coordinate(point, 0)));
      if (OGR_G_Is3D(point) != 0) cells.push_back(fmt::format("{}", OGR_G_GetZ(point, 0)));
      has_heights = has_heights || OGR_G_GetZ(point, 0) != 0;
      FLOTILLA_TRY(sink(cells, number));
    }
  }
  // Some writers give every point a height, of 0 if it has none.
  if (has_heights)
    result.names.emplace_back(OGR_FD_GetFieldIndex(fields, "z") < 0 ? "z" : "point_z");
  return result;
}

std::string wkt_of(const gis::Crs& crs) {
  char* text = nullptr;
  const char* const options[] = {"FORMAT=WKT2", nullptr};
  if (!crs || OSRExportToWktEx(crs.get(), &text, options) != OGRERR_NONE) return {};
  return gis::Owned<char*, VSIFree>(text).get();
}

Result<OGRLayerH> only_point_layer(GDALDatasetH dataset) {
  OGRLayerH found = nullptr;
  for (int i = 0; i < GDALDatasetGetLayerCount(dataset); ++i) {
    OGRLayerH layer = GDALDatasetGetLayer(dataset, i);
    if (!has_points(layer)) continue;
    if (found != nullptr) {
      return invalid("has points in both '{}' and '{}'; save one layer by itself, as with ogr2ogr",
                     OGR_L_GetName(found), OGR_L_GetName(layer));
    }
    found = layer;
  }
  return found;
}

/// The others are taken to be notes and charts.
OGRLayerH largest_sheet(GDALDatasetH workbook) {
  OGRLayerH largest = nullptr;
  GIntBig most_cells = 0;
  for (int i = 0; i < GDALDatasetGetLayerCount(workbook); ++i) {
    OGRLayerH sheet = GDALDatasetGetLayer(workbook, i);
    const GIntBig cells =
        OGR_L_GetFeatureCount(sheet, TRUE) * OGR_FD_GetFieldCount(OGR_L_GetLayerDefn(sheet));
    if (cells <= most_cells) continue;
    largest = sheet;
    most_cells = cells;
  }
  return largest;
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

}  // namespace

Result<PointLayer> read_point_layer(const std::filesystem::path& file, const std::string& crs,
                                    const RowSink& sink) {
  gis::Session session;
  const gis::Dataset dataset = FLOTILLA_TRY(session.open(file, GDAL_OF_VECTOR));
  OGRLayerH layer = FLOTILLA_TRY(only_point_layer(dataset.get()));
  FLOTILLA_TRY(session.check());
  if (layer == nullptr) return invalid("holds no points");
  PointLayer result = FLOTILLA_TRY(point_rows(layer, sink));
  result.crs = wkt_of(FLOTILLA_TRY(gis::layer_crs(dataset.get(), layer, crs)));
  FLOTILLA_TRY(session.check());
  return result;
}

Result<std::string> read_largest_sheet(const std::filesystem::path& file, const RowSink& sink) {
  // A sheet's header is found as a text file's is, since it too may have a preamble.
  const CPLConfigOptionSetter xlsx("OGR_XLSX_HEADERS", "DISABLE", false);
  const CPLConfigOptionSetter xls("OGR_XLS_HEADERS", "DISABLE", false);
  gis::Session session;
  const gis::Dataset workbook = FLOTILLA_TRY(session.open(file, GDAL_OF_VECTOR));
  OGRLayerH sheet = largest_sheet(workbook.get());
  FLOTILLA_TRY(session.check());
  if (sheet == nullptr) return invalid("is empty");
  const bool from_1904 = gis::has_extension(file, {".xlsx"}) && counts_days_from_1904(file);
  int number = 0;
  OGR_L_ResetReading(sheet);
  while (const gis::Feature row{OGR_L_GetNextFeature(sheet)}) {
    std::vector<std::string> cells = fields_of(row.get());
    if (from_1904) std::ranges::for_each(cells, move_to_1904);
    FLOTILLA_TRY(sink(cells, ++number));
  }
  return GDALDatasetGetLayerCount(workbook.get()) == 1 ? "" : OGR_L_GetName(sheet);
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
