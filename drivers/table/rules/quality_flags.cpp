// Readings that the file itself marks as bad.
#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "core/text.hpp"
#include "drivers/table/cells.hpp"
#include "drivers/table/columns.hpp"
#include "drivers/table/names.hpp"
#include "drivers/table/rules/rules.hpp"
#include "drivers/table/text.hpp"
#include "drivers/table/units.hpp"

namespace flotilla::table {
namespace {

using Words = std::vector<std::string>;

enum class Scheme : std::uint8_t {
  kNone,
  /// QARTOD, Argo, OceanSITES, SeaDataNet and WOCE agree that 3 is suspect, 4 bad and 9 missing.
  /// Sea-Bird marks a rejected reading with a negative flag.
  kCodes,
  /// Below 0 is rejected or missing, and 1 suspect. 3 to 5 are calculated, historical or corrected.
  kNerrs,
  /// A bare "quality" may count upwards, or be a GPS fix's kind, so only words are believed.
  kWords,
  kZeroIsBad,
};

bool says_bad(std::string_view cell) {
  if (std::ranges::none_of(cell, is_letter)) return false;
  const Words words = words_of(cell);
  return !has_any(words, {"no", "not"}) &&
         has_any(words, {"bad", "fail", "failed", "suspect", "questionable", "invalid", "reject",
                         "rejected", "erroneous"});
}

/// NERRS writes its code as "<-3> [GIM]".
double code_in(std::string_view cell) {
  if (cell.starts_with('<')) cell = cell.substr(1, cell.find('>') - 1);
  return number_in(cell, '.').value_or(NAN);
}

bool has_bracketed_codes(const Table& table, std::size_t column) {
  return std::ranges::any_of(std::views::iota(std::size_t{0}, table.size()), [&](std::size_t row) {
    return table.cell(row, column).starts_with('<');
  });
}

bool marks_bad(Scheme scheme, std::string_view cell) {
  const double code = code_in(cell);
  if (scheme == Scheme::kZeroIsBad) return code == 0 || lower_case(cell) == "false";
  constexpr double kLowestCode = -9;
  if (scheme == Scheme::kNerrs) return code < 0 || code == 1;
  if (scheme == Scheme::kCodes &&
      (code == 3 || code == 4 || code == 9 || (code < 0 && code >= kLowestCode)))
    return true;
  return says_bad(cell);
}

/// How the flags of `column` speak of the readings in `value`, if they do.
Scheme scheme_of(const Table& table, std::size_t column, std::size_t value) {
  const std::string& name = table.names()[column];
  const std::string& value_name = table.names()[value];
  if (column == value) return Scheme::kNone;
  if (table.is_message_log()) {
    return field_of(name) == "healthy" && group_of(name) == group_of(value_name)
               ? Scheme::kZeroIsBad
               : Scheme::kNone;
  }
  Words subject = words_of(bare_name(name));
  if (subject == Words{"valid"} || subject == Words{"healthy"}) return Scheme::kZeroIsBad;
  const bool is_nerrs = subject.size() > 1 && subject[0] == "f";
  if (!is_nerrs && !names_quality(name)) return Scheme::kNone;
  const bool has_codes = is_nerrs || std::ranges::any_of(subject, [](const std::string& word) {
                           return is_quality_word(word) && word != "quality" && word != "qual";
                         });
  std::erase_if(subject, [](const std::string& word) {
    return is_quality_word(word) ||
           is_one_of(word, {"f", "w", "code", "control", "agg", "aggregate", "primary", "rollup",
                            "data", "seadatanet"});
  });
  const Scheme scheme = is_nerrs && has_bracketed_codes(table, column) ? Scheme::kNerrs
                        : has_codes                                    ? Scheme::kCodes
                                                                       : Scheme::kWords;
  if (subject.empty() || subject == Words{"position"}) {
    // Where each reading has a bare "QF" after it, only that one is its own.
    if (subject.empty() && std::ranges::count(table.names(), name) > 1 && column != value + 1)
      return Scheme::kNone;
    return scheme;
  }
  // What follows the subject in the reading's name can only be its unit.
  const Words words = words_of(bare_name(value_name));
  const auto [in_subject, in_value] = std::ranges::mismatch(subject, words);
  if (in_subject != subject.end() || !std::all_of(in_value, words.end(), looks_like_unit))
    return Scheme::kNone;
  return scheme;
}

/// A mission's samples.csv keeps its faulty readings, and lists them as "NAME:cause NAME:cause".
void leave_out_flagged_by_mission(const Table& table, std::size_t flags, Readings& values) {
  const std::string& name = table.names()[values.column];
  const std::string key = fmt::format(" {}:", name);
  for (const std::size_t row : values.rows()) {
    if (table.cell(row, flags).empty()) continue;
    const std::string listed = fmt::format(" {} ", table.cell(row, flags));
    if (listed.find(key) == std::string::npos) continue;
    const std::size_t cause = listed.find(key) + key.size();
    values.leave_out(row,
                     fmt::format("{} is flagged as {}", excerpt(name),
                                 excerpt(listed.substr(cause, listed.find(' ', cause) - cause))));
  }
}

}  // namespace

std::string leave_out_flagged(const RowContext& rows, Readings& values) {
  constexpr double kHighestCode = 9;
  const Table& table = rows.table;
  std::string note;
  for (std::size_t column = 0; column < table.names().size(); ++column) {
    const std::string& name = table.names()[column];
    if (name == "flags") leave_out_flagged_by_mission(table, column, values);
    Scheme scheme = scheme_of(table, column, values.column);
    if (scheme == Scheme::kNone) continue;
    const std::vector<std::size_t> used = values.rows();
    std::set<double> codes;
    for (const std::size_t row : used) {
      if (const double code = code_in(table.cell(row, column)); !std::isnan(code))
        codes.insert(code);
    }
    // Larger numbers are bit masks or percentages.
    if (scheme == Scheme::kCodes && !codes.empty() && *codes.rbegin() > kHighestCode)
      scheme = Scheme::kWords;
    bool left_out = false;
    for (const std::size_t row : used) {
      const std::string_view flag = table.cell(row, column);
      if (!marks_bad(scheme, flag)) continue;
      values.leave_out(row, fmt::format("{} marks {} as bad ({})", excerpt(name),
                                        excerpt(table.names()[values.column]), excerpt(flag)));
      left_out = true;
    }
    if (!left_out && codes.size() > 1 && scheme != Scheme::kNerrs) {
      note = fmt::format(
          "check {}: its codes from {} to {} leave out no row; a test such as --where {} would",
          excerpt(name), *codes.begin(), *codes.rbegin(),
          shell_word(fmt::format("{}={}", flag_value(table, column), *codes.begin())));
    }
  }
  return note;
}

}  // namespace flotilla::table
