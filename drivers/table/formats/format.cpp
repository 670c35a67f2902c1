#include "drivers/table/formats/format.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "drivers/table/formats/markup.hpp"
#include "drivers/table/text.hpp"

namespace flotilla::table {
namespace {

using namespace std::string_view_literals;

/// A kind of file that is not read, known by its first bytes or by the extension of a binary file.
struct ForeignFormat {
  std::string_view signature;
  std::string_view extensions;  ///< Each is followed by a space.
  std::string_view name;
  std::string_view advice;
};

constexpr std::string_view kExport = "export it as CSV";
constexpr ForeignFormat kForeignFormats[] = {
    {"", ".sl2 .sl3 .slg ", "a Lowrance or Simrad sonar log", "export its soundings as CSV"},
    {"", ".usr ", "a Lowrance waypoint file", "convert it to GPX, as with gpsbabel"},
    {"", ".hwr .ht ", "a Humminbird track or waypoint file", "convert it to GPX, as with gpsbabel"},
    {"\xC0\xDE\xAB\x21", ".son ", "a Humminbird sonar recording", "export its soundings as CSV"},
    {"", ".rsd ", "a Garmin sonar recording", "export its soundings as CSV"},
    {"", ".fit .adm .gdb ", "a Garmin file", "export it as GPX"},
    {"", ".xtf .jsf .s7k .all .kmall .gsf ", "a survey sonar's raw file",
     "export its soundings as CSV"},
    {"", ".svlog ", "a Cerulean SonarView log", "export its soundings as CSV"},
    {"\x7F\x7F", ".pd0 ", "a Teledyne RDI current profiler's file", kExport},
    {"", ".rsk ", "an RBR Ruskin file", kExport},
    {"", ".wsl ", "an In-Situ Win-Situ log", kExport},
    {"", ".hobo ", "an Onset HOBO file", kExport},
    {"#ROSBAG", "", "a ROS bag", "export its topics as CSV"},
    {"\x89MCAP", "", "an MCAP recording, as of ROS 2", "export its topics as CSV"},
    {"ULog\x01", "", "a PX4 ULog", "convert it with ulog2csv"},
    {"QGC WPL", "", "a list of waypoints", "give the log of the run"},
    {"SQLite format 3", "", "an SQLite database", "export its table as CSV"},
    {"MATLAB ", "", "a MATLAB file", kExport},
    {"PAR1", "", "a Parquet file", kExport},
    {"LASF", "", "a LAS point cloud", kExport},
    {"", ".rds .rda .rdata ", "an R data file", kExport},
    {"\x0E\x03\x13\x01", "", "an HDF4 file", "convert it to NetCDF"},
    {"%PDF", "", "a PDF document", "give the table that it was made from"},
    {"II*\0"sv, "", "a TIFF raster", "give points, or use it as --area or --raster"},
    {"MM\0*"sv, "", "a TIFF raster", "give points, or use it as --area or --raster"},
    {"\x89PNG", "", "a PNG image", "give a table"},
    {"\xFF\xD8\xFF", "", "a JPEG image", "give a table"},
    {"\x1F\x8B", "", "a gzip archive", "unpack it first"},
    {"BZh9", "", "a bzip2 archive", "unpack it first"},
    {"\xFD"
     "7zXZ",
     "", "an xz archive", "unpack it first"},
    {"7z\xBC\xAF", "", "a 7-Zip archive", "unpack it first"},
    {"PK\x03\x04", "", "a zip archive or a workbook",
     "unpack it, or name a workbook .xlsx or .ods"},
    {"\xD0\xCF\x11\xE0", "", "an old Microsoft Office file",
     "name a workbook .xls, or export it as CSV"}};

/// Text has next to no control characters, though a card that lost power may leave a run of zeros.
bool is_binary(const Source& source) {
  constexpr std::size_t kBytesLookedAt = 1000;
  std::string start;
  for (const std::string& line : source.head_lines())
    start += line.substr(0, kBytesLookedAt - start.size());
  const auto is_control = [](unsigned char byte) { return byte < ' ' && byte != '\t'; };
  return 20 * std::ranges::count_if(start, is_control) > std::ssize(start);
}

/// Latin letters in UTF-16 have a zero in every other byte.
std::string_view unmarked_utf16(std::string_view head) {
  constexpr std::size_t kBytesLookedAt = 200;
  head = head.substr(0, kBytesLookedAt);
  std::array<std::size_t, 2> zeros{};
  for (std::size_t i = 0; i < head.size(); ++i) zeros[i % 2] += head[i] == '\0' ? 1 : 0;
  if (zeros[0] == 0 && 3 * zeros[1] > head.size()) return "utf-16le";
  return zeros[1] == 0 && 3 * zeros[0] > head.size() ? "utf-16be" : "";
}

/// Fails, with what the file is, unless it may be a text table.
Result<> check_is_text_table(const Source& source, const SettingNames& settings) {
  const bool binary = is_binary(source);
  const std::string extension = lower_case(source.path().extension().string()) + " ";
  for (const ForeignFormat& format : kForeignFormats) {
    if ((!format.signature.empty() && source.head().starts_with(format.signature)) ||
        (binary && extension.size() > 1 &&
         format.extensions.find(extension) != std::string_view::npos)) {
      return invalid("is {}, which is not read; {}", format.name, format.advice);
    }
  }
  if (const std::string_view encoding = unmarked_utf16(source.head()); binary && !encoding.empty())
    return invalid("looks like UTF-16 with no byte-order mark; give {}",
                   with_value(settings.encoding, encoding));
  if (binary)
    return invalid(
        "is a binary file of a kind that is not read; export it as CSV with its maker's software");
  if (source.has_extension({".plan"}))
    return invalid("is a QGroundControl plan, which holds no readings; it can be given as --area");
  if (markup_head(source).starts_with("<?xml"))
    return invalid("is XML of a kind that is not read; {}", kExport);
  const std::string_view head = source.head();
  if (const std::size_t first = head.find_first_not_of("[ \t\r\n");
      first != std::string_view::npos && head[first] == '{')
    return invalid("is JSON, which is read only as GeoJSON in a file named .geojson; {}", kExport);
  return {};
}

Result<const Format*> format_of(const Source& source, const TableFormat& options) {
  for (const Format* format : {&kJournal, &kNetCdf, &kDataFlashBinary, &kTelemetryLog, &kWorkbook,
                               &kOpenDocument, &kGpx, &kKml, &kGisPoints, &kHtml}) {
    if (format->recognises(source)) return format;
  }
  // These are lines with separators too, so the user may have them read as a plain table.
  for (const Format* format : {&kSeaBird, &kDataFlashText, &kNmea}) {
    if (options.separator == 0 && !options.header_line && format->recognises(source)) return format;
  }
  FLOTILLA_TRY(check_is_text_table(source, options.settings));
  return &kDelimitedText;
}

}  // namespace

std::string largest_sheet_note(std::string_view name) {
  return fmt::format("only the largest sheet, {}, is read", excerpt(name));
}

Result<Sheet> read_sheet(Source& source, const TableFormat& options) {
  const Format* format = FLOTILLA_TRY(format_of(source, options));
  FLOTILLA_TRY(source.limit_size(format->max_mb));
  Sheet sheet = FLOTILLA_TRY(format->read(source, options));
  if (source.has_unknown_letters()) {
    sheet.notes.insert(
        sheet.notes.begin(),
        fmt::format(
            "some letters are not UTF-8; the numbers are unharmed, and {} keeps such letters",
            with_value(options.settings.encoding, "windows-1252")));
  }
  return sheet;
}

}  // namespace flotilla::table
