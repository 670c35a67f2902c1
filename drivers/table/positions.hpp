#pragma once

#include <string>
#include <vector>

#include "core/point.hpp"
#include "drivers/table/table.hpp"

namespace flotilla {

struct PositionColumns {
  std::string x = {};  ///< Longitude or easting. Found by name when it is left empty.
  std::string y = {};
  std::string degrees = {};  ///< "plain", "e7", "e6" or "nmea"; empty works it out.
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
