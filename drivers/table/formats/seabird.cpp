// Sea-Bird's converted data (.cnv): a header of lines that begin with * or #, then *END*, then a
// row of numbers for each scan.
#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/point.hpp"
#include "drivers/table/cells.hpp"
#include "drivers/table/formats/format.hpp"
#include "drivers/table/text.hpp"

namespace flotilla::table {
namespace {

/// A number that fills its field runs into the one before it.
constexpr std::size_t kFieldWidth = 11;
constexpr double kYear2000S = 946'684'800;

class SeaBirdReader {
 public:
  Result<> take(std::string_view line, int number) {
    if (in_data_) return take_scan(line, number);
    if (trimmed(line) == "*END*") return end_header();
    // The lines that the operator types begin with two stars, and have a colon.
    const std::size_t equals = line.find_first_of(line.starts_with("**") ? ":=" : "=");
    if (equals == std::string_view::npos) return {};
    return take_setting(trimmed(line.substr(0, equals)), trimmed(line.substr(equals + 1)));
  }

  Result<Sheet> finish() {
    if (!in_data_) return invalid("is a Sea-Bird file whose header has no *END*");
    if (sheet_.records.size() == 0) return invalid("is a Sea-Bird file with no scans");
    return std::move(sheet_);
  }

 private:
  Result<> take_setting(std::string_view key, std::string_view value) {
    if (key.starts_with("# name ")) {
      if (number_in(trimmed(key.substr(key.rfind(' '))), '.') != sheet_.names.size() ||
          sheet_.names.size() == kMaxColumns)
        return invalid("{} is out of order", excerpt(key));
      sheet_.names.emplace_back(value.starts_with("flag:") ? "flag" : value);
    } else if (key == "# bad_flag") {
      if (const auto flag = number_in(value, '.')) sheet_.nodata = {*flag};
    } else if (key == "# start_time") {
      start_ = stamp_in(trimmed(value.substr(0, value.find('['))));
    } else if (key == "* NMEA Longitude" || key == "* NMEA Latitude") {
      (key.ends_with("Longitude") ? station_.x : station_.y) =
          angle_in(value).value_or(Angle{NAN}).degrees;
    } else if (key == "** Longitude" || key == "** Latitude") {
      double& degrees = key.ends_with("Longitude") ? station_.x : station_.y;
      const std::optional<Angle> typed = angle_in(value);
      // With no compass letter, the sign may have been left out.
      if (std::isnan(degrees) && typed && typed->compass != 0) degrees = typed->degrees;
    } else if (key == "# file_type" && value != "ascii") {
      return invalid(
          "is a binary Sea-Bird file; turn it into ASCII with Translate, in SBE Data Processing");
    }
    return {};
  }

  [[nodiscard]] std::optional<std::size_t> column_of(std::string_view short_name) const {
    const auto found = std::ranges::find(sheet_.names, short_name, [](std::string_view name) {
      return name.substr(0, name.find(':'));
    });
    return found == sheet_.names.end() ? std::nullopt : std::optional(found - sheet_.names.begin());
  }

  Result<> end_header() {
    in_data_ = true;
    width_ = sheet_.names.size();
    if (width_ == 0)
      return invalid(
          "is a Sea-Bird file that names no columns; convert it to .cnv with SBE Data Processing");
    choose_clock();
    if (clock_) {
      sheet_.time_column = sheet_.names.size();
      sheet_.names.emplace_back("time (s)");
    }
    const auto longitude = column_of("longitude");
    const auto latitude = column_of("latitude");
    if (longitude && latitude) {
      sheet_.position_columns = {*longitude, *latitude};
    } else if (std::isfinite(station_.x + station_.y)) {
      sheet_.position_columns = {sheet_.names.size(), sheet_.names.size() + 1};
      sheet_.names.insert(sheet_.names.end(), {"longitude", "latitude"});
      sheet_.notes.emplace_back("all scans are at the one position in the header");
    }
    sheet_.row_shape = RowShape{sheet_.names.size()};
    return {};
  }

  void choose_clock() {
    const double start_s = start_ ? utc_seconds(*start_).value_or(NAN) : NAN;
    // Julian day 1 is 1 January.
    const double day_0_s =
        start_ ? utc_seconds({Stamp::Order::kKnown, start_->year, 1, 1}).value_or(NAN) - kDayS
               : NAN;
    const std::tuple<std::string_view, double, double> clocks[] = {
        {"timeY", 0, 1},           {"timeQ", kYear2000S, 1},    {"timeK", kYear2000S, 1},
        {"timeJ", day_0_s, kDayS}, {"timeJV2", day_0_s, kDayS}, {"timeS", start_s, 1},
        {"timeM", start_s, 60},    {"timeH", start_s, 3600}};
    for (const auto& [name, zero_s, unit_s] : clocks) {
      const auto column = column_of(name);
      if (!clock_ && column && !std::isnan(zero_s)) clock_ = Clock{*column, zero_s, unit_s};
    }
  }

  Result<> take_scan(std::string_view line, int number) {
    std::vector<std::string_view> cells = split_at_blanks(line);
    if (cells.size() < width_ && line.find_last_not_of(' ') + 1 == width_ * kFieldWidth) {
      cells.clear();
      for (std::size_t i = 0; i < width_; ++i)
        cells.push_back(trimmed(line.substr(i * kFieldWidth, kFieldWidth)));
    }
    if (cells.size() != width_) {
      // It is kept as one cell, to be listed as a row of the wrong width.
      sheet_.records.add_cell(trimmed(line));
    } else {
      add_cells(cells);
    }
    sheet_.records.end_row(number);
    return sheet_.records.check_size();
  }

  void add_cells(std::span<const std::string_view> cells) {
    const auto number = [&](std::size_t column) {
      const double value = number_in(cells[column], '.').value_or(NAN);
      return std::ranges::count(sheet_.nodata, value) > 0 ? NAN : value;
    };
    const auto position =
        sheet_.position_columns.value_or(std::array{kMaxColumns + 2, kMaxColumns + 2});
    for (std::size_t column = 0; column < width_; ++column) {
      // The bad flag is so near to 0 that it would pass for a coordinate.
      const bool is_lost = std::ranges::count(position, column) > 0 && std::isnan(number(column));
      sheet_.records.add_cell(is_lost ? "" : cells[column]);
    }
    if (clock_)
      sheet_.records.add_number(
          std::round((clock_->zero_s + clock_->unit_s * number(clock_->column)) * 1e3) / 1e3);
    if (sheet_.position_columns && position[0] >= width_) {
      sheet_.records.add_number(station_.x);
      sheet_.records.add_number(station_.y);
    }
  }

  struct Clock {
    std::size_t column;
    double zero_s;
    double unit_s;
  };

  Sheet sheet_;
  std::optional<Stamp> start_;
  Point station_{NAN, NAN};
  std::optional<Clock> clock_;
  std::size_t width_ = 0;
  bool in_data_ = false;
};

bool is_seabird(const Source& source) {
  return std::ranges::any_of(source.head_lines(), [](const std::string& line) {
    return line.starts_with("# name 0 =") || line.starts_with("*END*");
  });
}

Result<Sheet> read_seabird(Source& source, const TableFormat& /*options*/) {
  SeaBirdReader reader;
  FLOTILLA_TRY(source.read_lines(
      [&](std::string_view line, int number) { return reader.take(line, number); }));
  return reader.finish();
}

}  // namespace

const Format kSeaBird{.max_mb = 256, .recognises = is_seabird, .read = read_seabird};

}  // namespace flotilla::table
