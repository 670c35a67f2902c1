#pragma once

#include <cstddef>
#include <string>

#include "drivers/table/formats/source.hpp"
#include "drivers/table/sheet.hpp"

namespace flotilla::table {

/// One kind of file that holds samples. A reader only lays the file out as a sheet: what a cell
/// means, and which rows are used, is decided in the same way for all formats.
struct Format {
  std::size_t max_mb;
  /// From the file's first bytes, or else its name.
  bool (*recognises)(const Source& source);
  Result<Sheet> (*read)(Source& source, const TableFormat& options);
};

extern const Format kDataFlashBinary;
extern const Format kDataFlashText;
extern const Format kDelimitedText;
extern const Format kGisPoints;
extern const Format kGpx;
extern const Format kHtml;
extern const Format kJournal;
extern const Format kKml;
extern const Format kNetCdf;
extern const Format kNmea;
extern const Format kOpenDocument;
extern const Format kSeaBird;
extern const Format kTelemetryLog;
extern const Format kWorkbook;

/// Tells the user that a workbook's other sheets are not read.
std::string largest_sheet_note(std::string_view name);

/// Reads the source in the format that recognises it, or says what else it is.
Result<Sheet> read_sheet(Source& source, const TableFormat& options);

}  // namespace flotilla::table
