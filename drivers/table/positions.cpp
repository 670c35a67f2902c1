#include "drivers/table/positions.hpp"

#include <array>

#include "core/options.hpp"
#include "core/quantile.hpp"
#include "core/text.hpp"
#include "drivers/gis/read_points.hpp"
#include "drivers/table/cells.hpp"
#include "drivers/table/columns.hpp"
#include "drivers/table/names.hpp"
#include "drivers/table/text.hpp"

namespace flotilla::table {
namespace {

using Pair = std::array<std::size_t, 2>;

std::vector<std::size_t> columns_for(const Table& table, Axis axis) {
  std::vector<std::size_t> found;
  for (std::size_t column = 0; column < table.names().size(); ++column) {
    if (axis_named(table.names()[column]) == axis) found.push_back(column);
  }
  // "lat" beside "target_lat" is the boat's own.
  std::vector<std::size_t> plain = found;
  std::erase_if(plain, [&](std::size_t column) {
    return words_of(bare_name(table.names()[column])).size() > 1;
  });
  return plain.size() == 1 ? plain : found;
}

tl::unexpected<Error> no_position(const Table& table) {
  for (std::size_t column = 0; column < table.names().size(); ++column) {
    const std::string_view cell = table.cell(0, column);
    if (cell.starts_with('{') || lower_case(cell).starts_with("point")) {
      return invalid(
          "line {}: column {} packs several values into one cell, {}; export the position "
          "and the readings as columns of their own",
          table.line(0), column + 1, excerpt(cell));
    }
  }
  const SettingNames& settings = table.settings();
  return invalid("no columns are named as a position; give {} and {}{} ({})", settings.x,
                 settings.y, settings.track.empty() ? "" : ", or a GPS log as " + settings.track,
                 listing(table));
}

Result<std::size_t> find_axis(const Table& table, const std::string& given, std::string_view flag,
                              std::array<Axis, 2> axes) {
  if (!given.empty()) return find_column(table, given, flag);
  for (const Axis axis : axes) {
    const std::vector<std::size_t> found = columns_for(table, axis);
    if (found.size() == 1) return found[0];
    if (!found.empty())
      return invalid("the position could be in column {}; choose with {}", listing(table, found),
                     flag);
  }
  return no_position(table);
}

Result<Pair> find_pair(const Table& table, const PositionColumns& given, bool in_degrees) {
  const SettingNames& settings = table.settings();
  if (const auto& own = table.position_columns(); own && (given.x.empty() || given.y.empty())) {
    return Pair{
        given.x.empty() ? (*own)[0] : FLOTILLA_TRY(find_column(table, given.x, settings.x)),
        given.y.empty() ? (*own)[1] : FLOTILLA_TRY(find_column(table, given.y, settings.y))};
  }
  std::array east{Axis::kLongitude, Axis::kEast};
  std::array north{Axis::kLatitude, Axis::kNorth};
  if (!in_degrees) {
    std::ranges::reverse(east);
    std::ranges::reverse(north);
  }
  const std::size_t x = FLOTILLA_TRY(find_axis(table, given.x, settings.x, east));
  const std::size_t y = FLOTILLA_TRY(find_axis(table, given.y, settings.y, north));
  if (x == y) return invalid("{} and {} are the same column", settings.x, settings.y);
  const auto x_axis = axis_named(table.names()[x]);
  if (x_axis == Axis::kLatitude && axis_named(table.names()[y]) == Axis::kLongitude &&
      !given.x.empty() && !given.degrees) {
    return invalid(
        "{} is the latitude and {} the longitude: they are swapped. If it is the header that is "
        "wrong, {}",
        settings.x, settings.y,
        settings.degrees.empty() ? "mend it" : "add " + settings.degrees + " plain");
  }
  return Pair{x, y};
}

std::string swap_advice(const Table& table, Pair columns) {
  const SettingNames& settings = table.settings();
  const bool defies_header = axis_named(table.names()[columns[1]]) == Axis::kLatitude &&
                             axis_named(table.names()[columns[0]]) == Axis::kLongitude;
  if (defies_header && settings.degrees.empty()) return "the two columns each other's names";
  const auto set = [&](const std::string& name, std::size_t column) {
    return with_value(name, flag_value(table, column));
  };
  return fmt::format("{} {}{}", set(settings.x, columns[1]), set(settings.y, columns[0]),
                     defies_header ? " " + settings.degrees + " plain" : "");
}

/// Signed, by a compass letter in the cell, in the next column or in the header.
Result<std::vector<double>> read_degrees(const Table& table, std::size_t column,
                                         std::string_view compass, const std::string& swap_flags) {
  const std::vector<std::string> words = words_of(table.names()[column]);
  const bool header_negates =
      compass == "ew"
          ? has_any(words, {"w", "west"}) && !has_any(words, {"e", "east"})
          : has_any(words, {"s", "south"}) && !has_any(words, {"n", "north", "m", "min"});
  // A column of letters alone is a hemisphere; one named for them cannot be a site's label.
  const bool has_next = column + 1 < table.names().size() && !table.position_columns();
  const bool next_is_compass =
      has_next && (!table.has_header() || has_any(words_of(table.names()[column + 1]),
                                                  {compass, compass.substr(0, 1), "dir", "ref",
                                                   "hem", "hemisphere", "column"}));
  const std::string_view negative = compass == "ew" ? "west" : "south";
  std::vector<double> degrees(table.size(), NAN);
  for (std::size_t row = 0; row < table.size(); ++row) {
    const std::string_view cell = table.cell(row, column);
    const Result<double> plain = cell.empty() ? Result<double>(NAN) : parse_number(cell);
    const std::optional<Angle> angle = plain ? Angle{*plain} : angle_in(cell);
    if (angle && angle->compass != 0 && compass.find(angle->compass) == std::string_view::npos) {
      return invalid(
          "line {}: {} is in the wrong column: latitude and longitude are swapped; give {}",
          table.line(row), excerpt(cell), swap_flags);
    }
    degrees[row] =
        angle ? angle->degrees : number_in(cell, '.').value_or(number_in(cell, ',').value_or(NAN));
    const bool next_negates = next_is_compass && is_one_of(lower_case(table.cell(row, column + 1)),
                                                           {compass.substr(1), negative});
    if ((header_negates || next_negates) && !(angle && angle->compass != 0))
      degrees[row] = -std::abs(degrees[row]);
  }
  return degrees;
}

/// The median size of each coordinate, over the rows that have a fix.
Point typical(std::span<const Point> points) {
  Point result;
  for (const auto axis : {&Point::x, &Point::y}) {
    std::vector<double> sizes;
    for (const Point point : points) {
      if (std::isfinite(point.x + point.y) && point != Point{})
        sizes.push_back(std::abs(point.*axis));
    }
    result.*axis = median(std::move(sizes));
  }
  return result;
}

Result<DegreeForm> degree_form(Point size, const std::string& swap_flags,
                               const SettingNames& settings) {
  if (size.x <= 360 && size.y <= 90) return DegreeForm::kPlain;
  if (size.x <= 90 && size.y <= 180) {
    return invalid("the latitude is about {:.4g}: latitude and longitude are swapped; give {}",
                   size.y, swap_flags);
  }
  // Too large to be millionths of a degree, or metres.
  if ((size.x > 180e6 || size.y > 90e6) && size.x <= 180e7 && size.y <= 90e7)
    return DegreeForm::kE7;
  return invalid(
      "positions such as ({}, {}) are not in degrees; give their system, as in {}, or {} for plain "
      "metres{}",
      size.x, size.y, with_value(settings.crs, "EPSG:32633"), with_value(settings.crs, "local"),
      settings.degrees.empty() ? "" : ", or " + settings.degrees + " e7, e6 or nmea");
}

double in_plain_degrees(double value, DegreeForm form) {
  if (form == DegreeForm::kE7) return value / 1e7;
  if (form == DegreeForm::kE6) return value / 1e6;
  if (form == DegreeForm::kPlain) return value;
  const double minutes = std::fmod(value, 100);
  return std::abs(minutes) < 60 ? std::trunc(value / 100) + minutes / 60 : NAN;
}

}  // namespace

Result<Positions> read_positions(const Table& table, const PositionColumns& columns,
                                 char decimal_mark) {
  const bool is_local = table.crs() == "local";
  const bool in_degrees =
      table.crs().empty() || (!is_local && FLOTILLA_TRY(is_geographic(table.crs())));
  const auto [x, y] = FLOTILLA_TRY(find_pair(table, columns, in_degrees));
  const std::string swap = swap_advice(table, {x, y});
  const auto xs = FLOTILLA_TRY(in_degrees ? read_degrees(table, x, "ew", swap)
                                          : read_numbers(table, x, decimal_mark));
  const auto ys = FLOTILLA_TRY(in_degrees ? read_degrees(table, y, "ns", swap)
                                          : read_numbers(table, y, decimal_mark));
  Positions result{
      {},
      std::vector<std::string>(table.size()),
      fmt::format("positions from {} and {}", excerpt(table.names()[x]), excerpt(table.names()[y])),
      {},
      is_local,
      swap};
  for (std::size_t row = 0; row < table.size(); ++row) result.points.push_back({xs[row], ys[row]});

  const Point size = typical(result.points);
  if (in_degrees) {
    const DegreeForm form = columns.degrees
                                ? *columns.degrees
                                : FLOTILLA_TRY(degree_form(size, swap, table.settings()));
    for (const auto& [name, each] : kDegreeForms) {
      if (each == form && form != DegreeForm::kPlain)
        result.note += ", read as " + with_value(table.settings().degrees, name);
    }
    for (Point& point : result.points)
      point = {in_plain_degrees(point.x, form), in_plain_degrees(point.y, form)};
  } else if (!is_local && size != Point{} && size.x <= 180 && size.y <= 90) {
    return invalid(
        "positions such as ({}, {}) look like degrees, but {} is in metres or feet; for WGS84 give "
        "{}",
        size.x, size.y, table.settings().crs, with_value(table.settings().crs, "EPSG:4326"));
  }
  if (!is_local && !table.crs().empty()) FLOTILLA_TRY(convert_to_wgs84(table.crs(), result.points));

  for (std::size_t row = 0; row < table.size(); ++row) {
    Point& point = result.points[row];
    std::string& fault = result.faults[row];
    if (std::isnan(xs[row] + ys[row]) && table.is_message_log()) {
      fault = "the log has no position fix near its time";
    } else if (std::isnan(xs[row] + ys[row])) {
      fault = why_unread(table, row, std::isnan(xs[row]) ? x : y, "a coordinate");
    } else if (!is_local && (xs[row] == 0 && ys[row] == 0)) {
      fault = "its position is (0, 0), which means no GPS fix";
    } else if (!is_local && !(std::abs(point.x) <= 360 && std::abs(point.y) <= 90)) {
      fault = fmt::format("its position ({}, {}) is not on Earth", xs[row], ys[row]);
    }
    if (!fault.empty()) point = {NAN, NAN};
  }
  return result;
}

}  // namespace flotilla::table
