#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/point.hpp"
#include "drivers/table/table.hpp"

namespace flotilla {

enum class DegreeForm : std::uint8_t { kPlain, kE7, kE6, kNmea };
inline constexpr std::pair<const char*, DegreeForm> kDegreeForms[] = {{"plain", DegreeForm::kPlain},
                                                                      {"e7", DegreeForm::kE7},
                                                                      {"e6", DegreeForm::kE6},
                                                                      {"nmea", DegreeForm::kNmea}};

struct PositionColumns {
  std::string x = {};  ///< Longitude or easting. Found by name when it is left empty.
  std::string y = {};
  std::optional<DegreeForm> degrees = {};  ///< Else it is worked out.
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
