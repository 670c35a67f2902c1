#include "drivers/table/columns.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <numeric>

#include "core/options.hpp"
#include "drivers/table/cells.hpp"
#include "drivers/table/names.hpp"
#include "drivers/table/text.hpp"

namespace flotilla::table {
namespace {

constexpr std::size_t kMostListed = 120;

/// The columns that match most strictly.
std::vector<std::size_t> matches(const Table& table, std::string_view given) {
  std::vector<std::size_t> found;
  NameMatch strictest = NameMatch::kNone;
  for (std::size_t column = 0; column < table.names().size(); ++column) {
    const NameMatch match = match_name(given, table.names()[column]);
    if (match < strictest) found.clear();
    strictest = std::min(strictest, match);
    if (match == strictest && match != NameMatch::kNone) found.push_back(column);
  }
  // "sal" is "sal_psu", and not the "sal_qc" beside it.
  std::vector<std::size_t> readings = found;
  std::erase_if(readings, [&](std::size_t column) { return names_quality(table.names()[column]); });
  return readings.size() == 1 ? readings : found;
}

/// An autopilot's log has hundreds of columns, so each message's name is given once.
std::string listing_by_message(const Table& table) {
  std::string text;
  std::string_view last_group;
  for (const std::string& name : table.names()) {
    const std::string_view group = group_of(name);
    text += !group.empty() && group == last_group ? "/" : text.empty() ? "" : ", ";
    text += group == last_group ? field_of(name) : name;
    last_group = group;
  }
  return "the columns, each given as MESSAGE.Field, are " + printable(text);
}

/// The early row that shows best what each column is. A log's first rows often have no fix yet.
std::size_t fullest_row(const Table& table) {
  std::size_t best = 0;
  std::size_t most = 0;
  for (std::size_t row = 0; row < std::min(table.size(), kRowsSampled); ++row) {
    std::size_t filled = 0;
    for (std::size_t column = 0; column < table.names().size(); ++column) {
      const std::string_view cell = table.cell(row, column);
      if (cell.find_first_not_of("0.,") != std::string_view::npos) ++filled;
    }
    if (filled <= most || table.fault(row)) continue;
    best = row;
    most = filled;
  }
  return best;
}

/// Which decimal marks a set of cells proves to be in use.
struct DecimalMarks {
  bool point = false;
  bool comma = false;

  void learn(std::optional<double> with_point, std::optional<double> with_comma) {
    point = point || (with_point && !with_comma);
    comma = comma || (with_comma && !with_point);
  }
};

bool uses_decimal_commas(const Table& table) {
  DecimalMarks marks;
  for (std::size_t row = 0; row < std::min(table.size(), kRowsSampled); ++row) {
    for (std::size_t column = 0; column < table.names().size(); ++column) {
      marks.learn(number_in(table.cell(row, column), '.'), number_in(table.cell(row, column), ','));
    }
  }
  return marks.comma;
}

}  // namespace

std::string listing(const Table& table, std::span<const std::size_t> columns) {
  const std::size_t row = table.has_header() ? 0 : fullest_row(table);
  std::vector<std::string> entries;
  for (const std::size_t column : columns.first(std::min(columns.size(), kMostListed))) {
    entries.push_back(
        fmt::format("{} {}", column + 1,
                    excerpt(table.has_header() ? table.names()[column] : table.cell(row, column))));
  }
  return fmt::format("{}{}", fmt::join(entries, ", "), columns.size() > kMostListed ? "..." : "");
}

std::string listing(const Table& table) {
  if (table.is_message_log() && table.names().size() > kMostListed)
    return listing_by_message(table);
  std::vector<std::size_t> all(table.names().size());
  std::iota(all.begin(), all.end(), 0);
  if (table.has_header()) return "the columns are " + listing(table, all);
  return fmt::format("{}, so give numbers; line {} has {}",
                     table.header_fault().empty() ? "there is no header" : table.header_fault(),
                     table.line(fullest_row(table)), listing(table, all));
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
  std::vector<std::size_t> ambiguous;
  DecimalMarks marks;
  for (std::size_t row = 0; row < table.size(); ++row) {
    const std::optional<double> with_point = number_in(text(row), '.');
    const std::optional<double> with_comma = number_in(text(row), ',');
    marks.learn(with_point, with_comma);
    numbers[row] = with_point.value_or(with_comma.value_or(NAN));
    if (with_point && with_comma && *with_point != *with_comma) ambiguous.push_back(row);
  }
  if (decimal_mark == 0 && marks.point != marks.comma) decimal_mark = marks.point ? '.' : ',';
  const bool commas_elsewhere =
      !ambiguous.empty() && decimal_mark == 0 && uses_decimal_commas(table);
  for (const std::size_t row : ambiguous) {
    const std::string_view cell = text(row);
    const char written = cell[cell.find_first_of(".,")];
    if (decimal_mark == 0 && (marks.point || (written == ',') != commas_elsewhere)) {
      return invalid("line {}: {} in {} could be {} or {}; give {} or {}", table.line(row),
                     excerpt(cell), excerpt(table.names()[column]), *number_in(cell, '.'),
                     *number_in(cell, ','), with_value(table.settings().decimal, "point"),
                     with_value(table.settings().decimal, "comma"));
    }
    numbers[row] = *number_in(cell, decimal_mark != 0 ? decimal_mark : written);
  }
  return numbers;
}

std::string flag_value(const Table& table, std::size_t column) {
  const std::string& name = table.names()[column];
  const bool is_usable = table.has_header() && name.find_first_of(",'=!<>") == std::string::npos &&
                         printable(name) == name &&
                         name.find(kUnknownLetter) == std::string::npos &&
                         matches(table, name) == std::vector{column};
  return is_usable ? name : std::to_string(column + 1);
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
