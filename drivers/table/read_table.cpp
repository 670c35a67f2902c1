#include <fstream>
#include <sstream>

#include "drivers/table/formats/format.hpp"
#include "drivers/table/table.hpp"

namespace flotilla {
namespace {

Result<Table> read_stream(std::istream& stream, const std::filesystem::path& file,
                          const TableFormat& format) {
  table::Source source = FLOTILLA_TRY(table::Source::open(stream, file, format.encoding));
  return Table(FLOTILLA_TRY(table::read_sheet(source, format)), format);
}

}  // namespace

Result<Table> Table::read(const std::filesystem::path& file, const TableFormat& format) {
  std::error_code ignored;
  if (!std::filesystem::exists(file, ignored)) return invalid("no such file");
  if (std::filesystem::is_directory(file, ignored)) return invalid("is a folder, not a table");
  std::ifstream stream(file, std::ios::binary);
  if (!stream) return invalid("cannot be read: permission denied");
  return read_stream(stream, file, format);
}

Result<Table> Table::parse(std::string_view bytes, const TableFormat& format) {
  std::istringstream stream{std::string(bytes)};
  return read_stream(stream, {}, format);
}

}  // namespace flotilla
