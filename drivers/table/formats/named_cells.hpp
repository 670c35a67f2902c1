#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "drivers/table/sheet.hpp"

namespace flotilla::table {

/// Builds a sheet of points from a document in which each cell comes with its name, in any order.
class NamedCells {
 public:
  static constexpr std::string_view kLongitude = "point_x";
  static constexpr std::string_view kLatitude = "point_y";

  /// A column called `time_name`, if one turns up, holds the time.
  explicit NamedCells(std::string_view time_name) : time_name_(time_name) {}

  /// Of several texts for one cell, the first that is not blank is kept.
  void set(std::string_view name, std::string_view text);
  void end_row(int number);
  /// Fails once there are too many rows or names.
  [[nodiscard]] Result<> check() const;

  Sheet sheet = {.names = {std::string(kLongitude), std::string(kLatitude)},
                 .crs = "EPSG:4326",
                 .position_columns = {{0, 1}}};

 private:
  std::string_view time_name_;
  std::vector<std::string> cells_;
};

}  // namespace flotilla::table
