#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/result.hpp"
#include "drivers/table/records.hpp"

namespace flotilla {

inline constexpr std::size_t kMaxTableBytes = std::size_t{256} << 20;

/// What a file cannot say about itself. Each is worked out when it is left empty.
struct TableFormat {
  std::string encoding = {};
  char separator = 0;
  std::optional<int> header_line = {};  ///< 0 for none.
  std::string crs = {};                 ///< Or "local", for plain metres.
};

/// The rows below the header of a CSV file, a workbook or a GIS point file, as text.
class Table {
 public:
  static Result<Table> read(const std::filesystem::path& file, const TableFormat& format);
  static Result<Table> parse(std::string_view bytes, const TableFormat& format);

  /// With no header they are column_1, column_2 and so on.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] bool has_header() const { return first_row_ > 0; }
  /// Whether the last two columns are the points of a GIS file.
  [[nodiscard]] bool has_points() const { return has_points_; }
  [[nodiscard]] const std::string& crs() const { return crs_; }
  /// What the user should know about how the file was taken.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

  [[nodiscard]] std::size_t size() const { return records_.size() - first_row_; }
  /// The row's line in the file, or its feature's number.
  [[nodiscard]] int line(std::size_t row) const { return records_.line(first_row_ + row); }
  [[nodiscard]] std::string_view cell(std::size_t row, std::size_t column) const {
    return records_.cell(first_row_ + row, column);
  }
  /// Why the row is not one of data, or nothing if it is.
  [[nodiscard]] std::optional<std::string> fault(std::size_t row) const;

 private:
  Table() = default;
  Result<> find_header(std::optional<int> header_line);
  [[nodiscard]] Result<> check_later_headers() const;

  table::Records records_;
  std::size_t first_row_ = 0;
  std::size_t least_width_ = 0;
  std::vector<std::string> names_;
  std::vector<std::string> notes_;
  std::string crs_;
  bool has_points_ = false;
};

}  // namespace flotilla
