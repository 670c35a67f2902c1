#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/result.hpp"
#include "drivers/table/sheet.hpp"

namespace flotilla {

/// The rows of a log or a table of samples, as text, whatever format its file has.
class Table {
 public:
  static Result<Table> read(const std::filesystem::path& file, const TableFormat& format);
  static Result<Table> parse(std::string_view bytes, const TableFormat& format);
  Table(table::Sheet sheet, const TableFormat& format);

  /// With no header they are column_1, column_2 and so on.
  [[nodiscard]] const std::vector<std::string>& names() const { return sheet_.names; }
  [[nodiscard]] bool has_header() const { return sheet_.has_names; }
  /// Why the line that looks like a header is not used as one.
  [[nodiscard]] const std::string& header_fault() const { return sheet_.header_fault; }
  /// Whether each row is a message, which has nothing to say of other messages' columns.
  [[nodiscard]] bool is_message_log() const { return sheet_.is_message_log; }
  [[nodiscard]] const std::string& crs() const { return sheet_.crs; }
  /// What the user should know about how the file was taken.
  [[nodiscard]] const std::vector<std::string>& notes() const { return sheet_.notes; }

  [[nodiscard]] const SettingNames& settings() const { return settings_; }

  // Where the format itself says so.
  [[nodiscard]] const auto& position_columns() const { return sheet_.position_columns; }
  [[nodiscard]] std::optional<std::size_t> time_column() const { return sheet_.time_column; }
  [[nodiscard]] const std::vector<double>& nodata() const { return sheet_.nodata; }

  [[nodiscard]] std::size_t size() const { return sheet_.records.size() - sheet_.first_row; }
  /// The row's line in the file, or the number of its feature or message.
  [[nodiscard]] int line(std::size_t row) const {
    return sheet_.records.line(sheet_.first_row + row);
  }
  [[nodiscard]] std::string_view cell(std::size_t row, std::size_t column) const {
    const std::size_t slot = column < sheet_.slots.size() ? sheet_.slots[column] : column;
    return sheet_.records.cell(sheet_.first_row + row, slot);
  }
  /// Why the row is not one of data, or nothing if it is.
  [[nodiscard]] std::optional<std::string> fault(std::size_t row) const;

 private:
  table::Sheet sheet_;
  SettingNames settings_;
};

}  // namespace flotilla
