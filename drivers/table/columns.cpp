#include "drivers/table/columns.hpp"

#include <fmt/format.h>

#include <cmath>
#include <functional>
#include <numeric>

#include "core/options.hpp"
#include "drivers/table/cells.hpp"
#include "drivers/table/text.hpp"

namespace flotilla::table {
namespace {

std::string key_of(std::string_view name) { return fmt::to_string(fmt::join(words_of(name), "")); }

std::string ascii_key_of(std::string_view name) {
  std::string ascii(name);
  std::erase_if(ascii, [](unsigned char letter) { return letter >= 0x80; });
  return key_of(ascii);
}

/// Without a unit in brackets, or a serial number as in "pH-18A105002".
std::string_view bare_name(std::string_view name) {
  const std::size_t dash = name.rfind('-');
  constexpr int kSerialDigits = 5;
  if (dash != std::string_view::npos &&
      std::ranges::count_if(name.substr(dash), is_digit) >= kSerialDigits) {
    name = name.substr(0, dash);
  }
  return name.substr(0, name.find_first_of("(["));
}

std::vector<std::size_t> matches(const Table& table, std::string_view given) {
  const std::string key = key_of(given);
  const std::vector<std::string> words = words_of(given);
  const std::function<bool(std::string_view)> rules_from_strictest[] = {
      [&](std::string_view name) { return name == given; },
      [&](std::string_view name) { return !key.empty() && key_of(name) == key; },
      [&](std::string_view name) {
        return name.find(kUnknownLetter) != std::string_view::npos &&
               (ascii_key_of(name) == ascii_key_of(given) ||
                ascii_key_of(bare_name(name)) == ascii_key_of(given));
      },
      [&](std::string_view name) { return !key.empty() && key_of(bare_name(name)) == key; },
      [&](std::string_view name) {
        return !words.empty() && !is_digit(key[0]) &&
               std::ranges::mismatch(words, words_of(name)).in1 == words.end();
      }};
  std::vector<std::size_t> found;
  for (const auto& rule : rules_from_strictest) {
    for (std::size_t column = 0; column < table.names().size(); ++column) {
      if (rule(table.names()[column])) found.push_back(column);
    }
    if (!found.empty()) break;
  }
  return found;
}

/// Which decimal marks a set of cells proves to be in use.
struct Marks {
  bool point = false;
  bool comma = false;

  void learn(std::optional<double> with_point, std::optional<double> with_comma) {
    point = point || (with_point && !with_comma);
    comma = comma || (with_comma && !with_point);
  }
};

bool uses_decimal_commas(const Table& table) {
  Marks marks;
  for (std::size_t row = 0; row < std::min(table.size(), kRowsSampled); ++row) {
    for (std::size_t column = 0; column < table.names().size(); ++column) {
      marks.learn(number_in(table.cell(row, column), '.'), number_in(table.cell(row, column), ','));
    }
  }
  return marks.comma;
}

}  // namespace

std::optional<Axis> axis_named(std::string_view name) {
  constexpr std::size_t kLongestName = 80;
  if (name.size() > kLongestName) return std::nullopt;
  std::vector<std::string> words = words_of(name);
  if (words.empty() || has_any(words, {"err", "error", "sd", "std", "acc", "accuracy", "dir", "ref",
                                       "hemisphere", "velocity", "speed"})) {
    return std::nullopt;
  }
  if (has_any(words, {"lon", "long", "lng", "longitude", "longitud", "longitudine", "längengrad",
                      "gpslon", "gpslongitude", "decimallongitude"}))
    return Axis::kLongitude;
  if (has_any(words, {"lat", "latitude", "latitud", "latitudine", "breitengrad", "gpslat",
                      "gpslatitude", "decimallatitude"}))
    return Axis::kLatitude;
  if (has_any(words, {"easting", "rechtswert"})) return Axis::kEast;
  if (has_any(words, {"northing", "hochwert"})) return Axis::kNorth;
  // Alone, since "local_linear_x" is no position.
  std::erase_if(words, [](const std::string& word) {
    return is_one_of(word, {"m", "deg", "utm", "coord", "coordinate", "pos", "position", "point"});
  });
  if (words.size() == 1 && is_one_of(words[0], {"x", "east"})) return Axis::kEast;
  if (words.size() == 1 && is_one_of(words[0], {"y", "north"})) return Axis::kNorth;
  return std::nullopt;
}

std::string listing(const Table& table, std::span<const std::size_t> columns) {
  constexpr std::size_t kMostListed = 40;
  std::vector<std::string> entries;
  for (const std::size_t column : columns.first(std::min(columns.size(), kMostListed))) {
    entries.push_back(
        fmt::format("{} {}", column + 1,
                    excerpt(table.has_header() ? table.names()[column] : table.cell(0, column))));
  }
  return fmt::format("{}{}", fmt::join(entries, ", "), columns.size() > kMostListed ? "..." : "");
}

std::string listing(const Table& table) {
  std::vector<std::size_t> all(table.names().size());
  std::iota(all.begin(), all.end(), 0);
  return (table.has_header() ? "the columns are "
                             : "there is no header, so give numbers; the first row has ") +
         listing(table, all);
}

Result<std::size_t> find_column(const Table& table, std::string_view given, std::string_view flag) {
  const std::vector<std::size_t> found = matches(table, trimmed(given));
  if (found.size() == 1) return found[0];
  if (!found.empty()) {
    return invalid("{} {} could be column {}; give its full name or its number", flag,
                   excerpt(given), listing(table, found));
  }
  const double number = parse_number(given).value_or(0);
  if (number >= 1 && number <= static_cast<double>(table.names().size()) &&
      number == std::floor(number)) {
    return static_cast<std::size_t>(number) - 1;
  }
  return invalid("{} {} is no column; {}", flag, excerpt(given), listing(table));
}

Result<std::vector<NamedColumn>> find_columns(const Table& table,
                                              std::span<const std::string> given,
                                              std::string_view flag) {
  std::vector<NamedColumn> columns;
  for (std::string_view rest : given) {
    const bool is_one = std::ranges::count(table.names(), rest) > 0;
    do {
      const std::string_view name = rest.substr(0, is_one ? rest.size() : rest.find(','));
      rest.remove_prefix(std::min(rest.size(), name.size() + 1));
      const std::size_t index = FLOTILLA_TRY(find_column(table, name, flag));
      if (std::ranges::count(columns, index, &NamedColumn::index) > 0)
        return invalid("{} names {} twice", flag, excerpt(name));
      columns.push_back(
          {index, parse_number(name) ? table.names()[index] : std::string(trimmed(name))});
    } while (!rest.empty());
  }
  return columns;
}

Result<std::vector<double>> read_numbers(const Table& table, std::size_t column, char decimal_mark,
                                         bool with_limits) {
  const auto text = [&](std::size_t row) {
    return with_limits ? split_censoring(table.cell(row, column)).second : table.cell(row, column);
  };
  std::vector<double> numbers(table.size());
  std::vector<std::size_t> doubtful;
  Marks marks;
  for (std::size_t row = 0; row < table.size(); ++row) {
    const std::optional<double> with_point = number_in(text(row), '.');
    const std::optional<double> with_comma = number_in(text(row), ',');
    marks.learn(with_point, with_comma);
    numbers[row] = with_point.value_or(with_comma.value_or(NAN));
    if (with_point && with_comma && *with_point != *with_comma) doubtful.push_back(row);
  }
  if (decimal_mark == 0 && marks.point != marks.comma) decimal_mark = marks.point ? '.' : ',';
  const bool commas_elsewhere =
      !doubtful.empty() && decimal_mark == 0 && uses_decimal_commas(table);
  for (const std::size_t row : doubtful) {
    const std::string_view cell = text(row);
    const char written = cell[cell.find_first_of(".,")];
    if (decimal_mark == 0 && (marks.point || (written == ',') != commas_elsewhere)) {
      return invalid("line {}: {} in {} could be {} or {}; give --decimal point or --decimal comma",
                     table.line(row), excerpt(cell), excerpt(table.names()[column]),
                     *number_in(cell, '.'), *number_in(cell, ','));
    }
    numbers[row] = *number_in(cell, decimal_mark != 0 ? decimal_mark : written);
  }
  return numbers;
}

std::string why_unread(const Table& table, std::size_t row, std::size_t column,
                       std::string_view expected) {
  const std::string_view cell = table.cell(row, column);
  const std::string name = excerpt(table.names()[column]);
  if (cell.empty()) return fmt::format("{} is empty", name);
  if (is_missing(cell)) return fmt::format("{} is missing ({})", name, cell);
  return fmt::format("{} holds {}, which is not {}", name, excerpt(cell), expected);
}

}  // namespace flotilla::table
