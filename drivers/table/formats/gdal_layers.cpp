// GIS point files and Excel workbooks, which GDAL reads.
#include "drivers/gis/read_points.hpp"
#include "drivers/table/formats/format.hpp"
#include "drivers/table/header/find_header.hpp"
#include "drivers/table/text.hpp"

namespace flotilla::table {
namespace {

RowSink sink_into(Records& records) {
  return [&records](std::span<const std::string> cells, int number) {
    for (const std::string& cell : cells) records.add_cell(trimmed(cell));
    records.end_row(number);
    return records.check_size();
  };
}

bool is_gis_file(const Source& source) {
  return source.has_extension({".gpkg", ".shp", ".zip", ".geojson", ".json", ".gml", ".fgb"});
}

Result<Sheet> read_gis_file(Source& source, const TableFormat& options) {
  Sheet sheet;
  PointLayer layer = FLOTILLA_TRY(read_point_layer(
      source.path(), options.crs == "local" ? "" : options.crs, sink_into(sheet.records)));
  sheet.names = std::move(layer.names);
  sheet.crs = std::move(layer.crs);
  sheet.position_columns = {layer.x_column, layer.x_column + 1};
  return sheet;
}

/// Loggers also give these names to text, so the file must begin as an archive or an OLE file does.
bool is_workbook(const Source& source) {
  return source.has_extension({".xlsx", ".xls"}) &&
         (source.head().starts_with("PK") || source.head().starts_with("\xD0\xCF\x11\xE0"));
}

Result<Sheet> read_workbook(Source& source, const TableFormat& options) {
  Records records;
  const std::string name = FLOTILLA_TRY(read_largest_sheet(source.path(), sink_into(records)));
  Sheet sheet = FLOTILLA_TRY(find_header(std::move(records), {options}));
  if (!name.empty()) sheet.notes.insert(sheet.notes.begin(), largest_sheet_note(name));
  return sheet;
}

}  // namespace

const Format kGisPoints{.max_mb = 1024, .recognises = is_gis_file, .read = read_gis_file};
const Format kWorkbook{.max_mb = 128, .recognises = is_workbook, .read = read_workbook};

}  // namespace flotilla::table
