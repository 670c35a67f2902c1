#include "drivers/table/table.hpp"

#include <fstream>
#include <map>
#include <set>

#include "core/text.hpp"
#include "drivers/gis/read_points.hpp"
#include "drivers/table/cells.hpp"
#include "drivers/table/columns.hpp"
#include "drivers/table/text.hpp"

namespace flotilla {
namespace {

using table::Records;

bool is_reading(std::string_view cell) {
  return table::is_number(table::split_censoring(cell).second) || table::angle_in(cell) ||
         table::stamp_in(cell);
}

/// What the rows of data look like.
class Shape {
 public:
  explicit Shape(const Records& records) : records_(records) {
    std::map<std::size_t, std::size_t> readings_by_width;
    std::vector<std::size_t> readings;
    for (std::size_t row = 0; row < sampled(); ++row) {
      readings.resize(std::max(readings.size(), records.width(row)));
      for (std::size_t column = 0; column < records.width(row); ++column) {
        if (!is_reading(records.cell(row, column))) continue;
        ++readings[column];
        ++readings_by_width[records.width(row)];
      }
    }
    if (readings_by_width.empty()) return;
    width_ = std::ranges::max_element(readings_by_width, {}, [](auto entry) {
               return entry.second;
             })->first;
    const std::size_t most = std::ranges::max(readings);
    for (std::size_t column = 0; column < width_; ++column) {
      if (2 * readings[column] >= most) numeric_.push_back(column);
    }
  }

  [[nodiscard]] std::size_t width() const { return width_; }
  /// A row that stops before the last column of numbers has lost a cell.
  [[nodiscard]] std::size_t least_width() const {
    return numeric_.empty() ? 0 : numeric_.back() + 1;
  }

  /// The first row that names a position, or else the richest in labels of the first run of rows
  /// that have text where data has numbers. A preamble may hold a few rows of statistics.
  [[nodiscard]] std::optional<std::size_t> header() const {
    constexpr std::size_t kMostDataRowsInPreamble = 8;
    std::optional<std::size_t> best;
    std::size_t data_rows = 0;
    bool run_ended = false;
    for (std::size_t row = 0; row < sampled() && data_rows <= kMostDataRowsInPreamble; ++row) {
      if (mostly(row, is_reading)) {
        ++data_rows;
        run_ended = best.has_value();
        continue;
      }
      if (names_position(row)) return row;
      const bool is_footer = records_.size() - row - 1 <= data_rows;
      if (run_ended || is_footer || !mostly(row, is_label)) continue;
      if (!best || labels(row) > labels(*best)) best = row;
    }
    return best;
  }

 private:
  static bool is_label(std::string_view cell) {
    return !table::is_missing(cell) && !is_reading(cell);
  }

  [[nodiscard]] std::size_t sampled() const {
    return std::min(records_.size(), table::kRowsSampled);
  }

  [[nodiscard]] bool mostly(std::size_t row, bool (*test)(std::string_view)) const {
    return 2 * std::ranges::count_if(
                   numeric_, [&](std::size_t column) { return test(records_.cell(row, column)); }) >
           std::ssize(numeric_);
  }

  [[nodiscard]] bool names_position(std::size_t row) const {
    std::set<table::Axis> axes;
    for (std::size_t column = 0; column < records_.width(row); ++column) {
      if (const auto axis = table::axis_named(records_.cell(row, column))) axes.insert(*axis);
    }
    return axes.size() >= 2 && 2 * labels(row) > width_;
  }

  [[nodiscard]] std::size_t labels(std::size_t row) const {
    std::set<std::string_view> distinct;
    for (std::size_t column = 0; column < records_.width(row); ++column) {
      if (is_label(records_.cell(row, column))) distinct.insert(records_.cell(row, column));
    }
    return distinct.size();
  }

  const Records& records_;
  std::size_t width_ = 0;
  std::vector<std::size_t> numeric_;
};

Result<std::string> read_bytes(const std::filesystem::path& file) {
  std::error_code ignored;
  if (!std::filesystem::exists(file, ignored)) return invalid("no such file");
  if (std::filesystem::is_directory(file, ignored)) return invalid("is a folder, not a table");
  std::ifstream stream(file, std::ios::binary);
  if (!stream) return invalid("cannot be read: permission denied");
  std::string bytes;
  std::string block(1 << 20, '\0');
  while (stream.read(block.data(), std::ssize(block)).gcount() > 0) {
    bytes.append(block, 0, stream.gcount());
    if (bytes.size() > kMaxTableBytes)
      return invalid("is over the limit of {} MB", kMaxTableBytes >> 20);
  }
  if (stream.bad()) return failed("cannot be read to its end");
  return bytes;
}

}  // namespace

Result<Table> Table::read(const std::filesystem::path& file, const TableFormat& format) {
  if (!holds_features(file)) return parse(FLOTILLA_TRY(read_bytes(file)), format);
  const GisRows features =
      FLOTILLA_TRY(read_features(file, format.crs == "local" ? "" : format.crs));
  Table result;
  result.notes_ = features.notes;
  result.has_points_ = features.has_points;
  result.crs_ = features.crs.empty() || format.crs == "local" ? format.crs : features.crs;
  int line = features.has_points ? 0 : 1;
  for (const std::vector<std::string>& row : features.rows) {
    for (const std::string& cell : row) result.records_.add_cell(table::trimmed(cell));
    result.records_.end_row(line++);
  }
  if (!features.has_points) {
    FLOTILLA_TRY(result.find_header(format.header_line));
    return result;
  }
  result.names_ = features.rows[0];
  result.first_row_ = 1;
  return result;
}

Result<Table> Table::parse(std::string_view bytes, const TableFormat& format) {
  const std::string text = FLOTILLA_TRY(table::decode(bytes, format.encoding));
  const std::string_view start = std::string_view(text).substr(0, 1000);
  if (10 * std::ranges::count(start, '\0') > std::ssize(start)) {
    return invalid(
        "is not text; if it is UTF-16 with no byte-order mark, give --encoding utf-16le");
  }
  Table result;
  result.crs_ = format.crs;
  result.records_ = FLOTILLA_TRY(table::split_records(text, format.separator));
  if (text.find(table::kUnknownLetter) != std::string::npos) {
    result.notes_.emplace_back(
        "some letters are not UTF-8; the numbers are unharmed, and --encoding windows-1252 keeps "
        "such letters");
  }
  FLOTILLA_TRY(result.find_header(format.header_line));
  return result;
}

Result<> Table::find_header(std::optional<int> header_line) {
  if (records_.size() == 0) return invalid("is empty");
  const Shape shape(records_);
  if (shape.width() == 0)
    return invalid("has no rows of numbers below {}", table::excerpt(records_.cell(0, 0)));
  std::optional<std::size_t> header = header_line ? std::nullopt : shape.header();
  for (std::size_t row = 0; header_line > 0 && !header; ++row) {
    if (row == records_.size()) return invalid("no row starts on --header-line {}", *header_line);
    if (records_.line(row) == *header_line) header = row;
  }
  first_row_ = header ? *header + 1 : 0;
  names_.resize(has_header() ? records_.filled_width(first_row_ - 1) : shape.width());
  least_width_ = std::min(shape.least_width(), names_.size());
  for (std::size_t column = 0; column < names_.size(); ++column) {
    if (has_header()) names_[column] = records_.cell(first_row_ - 1, column);
    if (names_[column].empty()) names_[column] = fmt::format("column_{}", column + 1);
  }
  if (first_row_ > 1)
    notes_.push_back(fmt::format("the header is on line {}; the lines above it are not read",
                                 records_.line(first_row_ - 1)));
  if (size() == 0) return invalid("has no rows below its header");
  return check_later_headers();
}

/// Exports that were pasted together may order their columns differently.
Result<> Table::check_later_headers() const {
  const std::set<std::string_view> known(names_.begin(), names_.end());
  for (std::size_t row = 0; has_header() && row < size(); ++row) {
    std::size_t named = 0;
    std::size_t changed = 0;
    for (std::size_t column = 0; column < names_.size(); ++column) {
      const std::string_view text = cell(row, column);
      if (!text.empty() && !table::is_digit(text[0]) && known.contains(text)) ++named;
      if (text != records_.cell(first_row_ - 1, column)) ++changed;
    }
    if (2 * named > names_.size() && changed > 0) {
      return invalid("line {} starts another table with other columns; split the file there",
                     line(row));
    }
  }
  return {};
}

std::optional<std::string> Table::fault(std::size_t row) const {
  if (has_points_) return std::nullopt;
  const std::size_t record = first_row_ + row;
  const std::size_t filled = records_.filled_width(record);
  if (filled > names_.size() || records_.width(record) < least_width_) {
    return fmt::format("it has {} cells where {} are expected", filled, names_.size());
  }
  const std::string_view first = cell(row, 0);
  if (first.starts_with('#') && first.find_first_of("!?/") == std::string_view::npos &&
      (first.size() == 1 || !table::is_digit(first[1])))
    return "it is a comment";
  if (table::is_one_of(lower_case(first.substr(0, first.find(':'))),
                       {"total", "totals", "sum", "mean", "average", "median", "min", "max"})) {
    return fmt::format("it is a summary, {}", table::excerpt(first));
  }
  return std::nullopt;
}

}  // namespace flotilla
