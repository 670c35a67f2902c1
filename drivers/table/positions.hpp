#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/point.hpp"
#include "drivers/table/table.hpp"

namespace flotilla {

/// What the user of a table calls its settings, for advice. One that is empty cannot be set.
struct PositionSettings {
  std::string x = "--x";
  std::string y = "--y";
  std::string crs = "--crs";
  std::string degrees = "--degrees";
  std::string track = "--track";
  std::string equals = " ";  ///< Between a name and its value.

  /// The keys of that section of a mission file.
  static PositionSettings of_section(const std::string& section) {
    return {section + ".x", section + ".y", section + ".crs", "", "", " = "};
  }
  [[nodiscard]] std::string crs_of(std::string_view system) const {
    return crs + equals + std::string(system);
  }
};

struct PositionColumns {
  std::string x = {};  ///< Longitude or easting. Found by name when it is left empty.
  std::string y = {};
  std::string degrees = {};  ///< "plain", "e7", "e6" or "nmea"; empty works it out.
  PositionSettings settings = {};
};

namespace table {

struct Positions {
  /// WGS84 longitude and latitude, or metres if the table's system is "local". NaN for none.
  std::vector<Point> points;
  std::vector<std::string> faults;  ///< For each row, why it has none.
  std::string note;
  std::string warning = {};
  bool is_local = false;
  std::string swap_flags = {};  ///< The flags that read the two columns the other way round.
};

Result<Positions> read_positions(const Table& table, const PositionColumns& columns,
                                 char decimal_mark);

}  // namespace table
}  // namespace flotilla
