// Rows that are each sound, but cannot share a map: other units, other quantities, other seasons.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/text.hpp"
#include "drivers/table/cells.hpp"
#include "drivers/table/columns.hpp"
#include "drivers/table/rules/rules.hpp"
#include "drivers/table/text.hpp"
#include "drivers/table/time/times.hpp"
#include "drivers/table/units.hpp"

namespace flotilla::table {
namespace {

using Words = std::vector<std::string>;

/// Rows are of separate surveys if they span more than this, and have such a pause.
constexpr double kMaxSurveyDays = 45;
constexpr double kMinPauseDays = 5;

/// The texts of a column in the rows that have a reading, the commonest first.
std::vector<std::string_view> texts_in(const Table& table, std::size_t column,
                                       const Readings& values) {
  std::map<std::string_view, std::size_t> counts;
  for (const std::size_t row : values.rows()) {
    if (!is_missing(table.cell(row, column))) ++counts[table.cell(row, column)];
  }
  std::vector<std::string_view> texts;
  texts.reserve(counts.size());
  for (const auto& [text, count] : counts) texts.push_back(text);
  std::ranges::stable_sort(texts, std::greater(),
                           [&](std::string_view text) { return counts[text]; });
  return texts;
}

/// `texts` must be at least two that differ in more than case, which --where ignores.
tl::unexpected<Error> mixture(const Table& table, std::size_t value, std::size_t column,
                              std::span<const std::string_view> texts) {
  constexpr std::size_t kMostListed = 8;
  std::vector<std::string> listed;
  for (const std::string_view text : texts.first(std::min(texts.size(), kMostListed)))
    listed.push_back(excerpt(text));
  return invalid("{} mixes {}{} (see {}); choose one, as in --where {}",
                 excerpt(table.names()[value]), fmt::join(listed, " and "),
                 texts.size() > kMostListed ? " and more" : "", excerpt(table.names()[column]),
                 shell_word(fmt::format("{}={}", flag_value(table, column), texts[0])));
}

bool differ(std::span<const std::string_view> texts) {
  return std::ranges::any_of(
      texts, [&](std::string_view text) { return lower_case(text) != lower_case(texts[0]); });
}

/// As in a table with a row for each result, of whatever quantity.
bool names_any_result(std::string_view name) {
  const Words words = words_of(name);
  return !words.empty() && std::ranges::all_of(words, [](const std::string& word) {
    return is_one_of(word, {"result", "value", "measure", "measurement", "reading", "va", "data",
                            "numeric", "concentration"});
  });
}

Result<> check_one_quantity(const Table& table, const Readings& values) {
  if (!names_any_result(table.names()[values.column])) return {};
  for (std::size_t column = 0; column < table.names().size(); ++column) {
    Words words = words_of(table.names()[column]);
    std::erase_if(words, [](const std::string& word) {
      return is_one_of(word, {"name", "result", "label"});
    });
    if (words.size() != 1 ||
        !is_one_of(words[0], {"characteristic", "parameter", "analyte", "variable", "determinand"}))
      continue;
    const std::vector<std::string_view> texts = texts_in(table, column, values);
    if (differ(texts)) return mixture(table, values.column, column, texts);
  }
  return {};
}

/// One that is named for the readings, as "DO unit" is; or else the nearest bare "Unit".
std::optional<std::size_t> unit_column(const Table& table, std::size_t value) {
  const Words value_words = words_of(table.names()[value]);
  std::optional<std::size_t> bare;
  for (std::size_t column = 0; column < table.names().size(); ++column) {
    Words words = words_of(table.names()[column]);
    if (column == value || !has_any(words, {"unit", "units", "uom"})) continue;
    std::erase_if(words, [](const std::string& word) {
      return is_one_of(word, {"unit", "units", "uom", "code", "of", "measure", "name"});
    });
    const auto is_shared = [&](const std::string& word) {
      return std::ranges::count(value_words, word) > 0;
    };
    if (!words.empty() && std::ranges::all_of(words, is_shared)) return column;
    if (words.empty() && (column == value + 1 || (!bare && names_any_result(table.names()[value]))))
      bare = column;
  }
  return bare;
}

std::string day_text(double time_s) {
  return time_text(time_s).substr(0, std::string_view("YYYY-MM-DD").size());
}

/// The first time, and the first and last of the latest survey.
struct Surveys {
  double first_s;
  double latest_start_s;
  double last_s;
};

std::optional<Surveys> separate_surveys(std::vector<double> times_s) {
  // A clock that was never set starts in 1970, in 1980 or on the first day of 2000.
  constexpr double kYear1981S = 347'155'200;
  constexpr double kYear2000S = 946'684'800;
  std::erase_if(times_s, [](double time_s) {
    return !(time_s > kYear1981S && time_s < kLatestDateS) ||
           (time_s >= kYear2000S && time_s < kYear2000S + kDayS);
  });
  std::ranges::sort(times_s);
  if (times_s.empty() || times_s.back() - times_s.front() <= kMaxSurveyDays * kDayS)
    return std::nullopt;
  for (std::size_t i = times_s.size() - 1; i > 0; --i) {
    if (times_s[i] - times_s[i - 1] > kMinPauseDays * kDayS)
      return Surveys{times_s.front(), times_s[i], times_s.back()};
  }
  return std::nullopt;
}

}  // namespace

Result<std::string> unify_units(const RowContext& rows, Readings& values) {
  const Table& table = rows.table;
  FLOTILLA_TRY(check_one_quantity(table, values));
  const std::optional<std::size_t> column = unit_column(table, values.column);
  if (!column) return "";
  const std::vector<std::string_view> texts = texts_in(table, *column, values);
  // A "unit" may also be an instrument, or a kind of rock.
  if (!differ(texts) || !looks_like_unit(texts[0].substr(0, texts[0].find_first_of(" @"))))
    return "";
  std::map<std::string_view, Unit> units;
  for (const std::string_view text : texts) {
    const std::optional<Unit> unit = unit_named(text);
    if (!unit || (!units.empty() && unit->kind != units.begin()->second.kind))
      return mixture(table, values.column, *column, texts);
    units[text] = *unit;
  }
  const Unit target = units[texts[0]];
  std::size_t converted = 0;
  for (const std::size_t row : values.rows()) {
    const auto unit = units.find(table.cell(row, *column));
    if (unit == units.end()) {
      values.leave_out(row, fmt::format("{} is empty, where the other rows have several units",
                                        excerpt(table.names()[*column])));
    } else if (unit->second != target) {
      values.numbers[row] =
          (values.numbers[row] * unit->second.scale + unit->second.offset - target.offset) /
          target.scale;
      ++converted;
    }
  }
  if (converted == 0) return "";
  return fmt::format("{} is in {}; {} readings were converted, from {}",
                     excerpt(table.names()[values.column]), excerpt(texts[0]), converted,
                     printable(fmt::to_string(fmt::join(std::span(texts).subspan(1), ", "))));
}

Result<> check_one_survey(const Table& table, std::span<const std::size_t> columns,
                          std::span<const std::vector<double>> times_s) {
  std::vector<Surveys> readings;
  for (const std::vector<double>& times : times_s) {
    const std::optional<Surveys> surveys = separate_surveys(times);
    if (!surveys) return {};
    readings.push_back(*surveys);
  }
  if (readings.empty()) return {};
  const Surveys& surveys = readings[0];
  const bool order_is_open = std::ranges::any_of(readings, [&](const Surveys& other) {
    return std::abs(other.first_s - surveys.first_s) + std::abs(other.last_s - surveys.last_s) >
           2 * kDayS;
  });
  const std::string order = order_is_open ? " --date-order dmy" : "";
  std::vector<std::string> names;
  for (const std::size_t column : columns) names.push_back(flag_value(table, column));
  // The day before, since the file's dates may be local ones.
  return invalid(
      "holds surveys months apart, from {} to {}, which one map would draw as a front. Give "
      "--where {}{} "
      "for the latest survey, --time {}{} to let the map change with time, or --keep-all to merge "
      "them{}",
      day_text(surveys.first_s), day_text(surveys.last_s),
      shell_word(fmt::format("{}>={}", names[0], day_text(surveys.latest_start_s - kDayS))), order,
      shell_word(fmt::to_string(fmt::join(names, ","))), order,
      order_is_open ? " (if the month comes first, --date-order mdy)" : "");
}

}  // namespace flotilla::table
