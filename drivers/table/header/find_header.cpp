#include "drivers/table/header/find_header.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "drivers/table/cells.hpp"
#include "drivers/table/header/align_words.hpp"
#include "drivers/table/header/data_shape.hpp"
#include "drivers/table/names.hpp"
#include "drivers/table/text.hpp"
#include "drivers/table/units.hpp"

namespace flotilla::table {
namespace {

/// A preamble may hold a few rows of statistics.
constexpr std::size_t kMaxDataRowsInPreamble = 8;

using Cells = std::vector<std::string>;

std::size_t comment_mark_bytes(std::string_view text) {
  if (text.starts_with("//")) return 2;
  const bool is_percent_unit = text.starts_with('%') && !text.starts_with("% ");
  return is_percent_unit ? 0 : std::min(text.find_first_not_of("#%*!"), text.size());
}

bool names_position(const Cells& cells) {
  std::set<Axis> axes;
  for (const std::string& cell : cells) {
    if (const auto axis = axis_named(cell)) axes.insert(*axis);
  }
  return axes.size() >= 2;
}

/// Loggers name such columns at the end of the header, and leave them out of most rows.
bool names_remark(const std::string& name) {
  return has_any(words_of(name),
                 {"note", "notes", "comment", "comments", "remark", "remarks", "marked", "mark",
                  "event", "events", "description", "flag", "flags", "error", "errors", "status"});
}

/// A row that may be the header.
struct Candidate {
  std::size_t row = 0;
  Cells names = {};
  std::string fault = {};  ///< Why it does not line up with the data.
  bool is_comment = false;
  bool has_position = false;
  std::size_t labels = 0;  ///< Distinct ones.
  std::optional<std::size_t> units_row = {};

  [[nodiscard]] auto rank() const {
    return std::tuple(has_position, fault.empty(), units_row.has_value(), !is_comment, labels);
  }
};

class HeaderFinder {
 public:
  HeaderFinder(const Records& records, const HeaderSearch& search)
      : records_(records), search_(search), shape_(records), aligner_(shape_.width, data_lines()) {}

  [[nodiscard]] const DataShape& shape() const { return shape_; }

  [[nodiscard]] std::optional<Candidate> best() const {
    std::optional<Candidate> best;
    std::size_t data_rows = 0;
    bool has_data = false;  // Whether data lines up below the best so far.
    for (std::size_t row = 0;
         row < std::min(records_.size(), kRowsSampled) && data_rows <= kMaxDataRowsInPreamble;
         ++row) {
      if (is_data(row)) {
        ++data_rows;
        has_data = best && best->fault.empty();
        continue;
      }
      if (best && best->row < row && holds_units(row)) continue;
      Candidate next = candidate(row);
      const bool is_footer = records_.size() - row - 1 <= data_rows;
      if (!next.has_position && (is_footer || !is_mostly_labels(next))) continue;
      // Below a row of data, text is a note unless it is plainly a better header.
      if (data_rows > 0 && !next.has_position && !next.units_row &&
          (has_blanks() || !next.fault.empty() || has_data)) {
        continue;
      }
      // Any sentence has some number of words, so among equals the nearest to the data wins.
      const bool is_nearer = best && data_rows == 0 && (has_blanks() || next.is_comment) &&
                             next.rank() == best->rank();
      if (!best || outranks(next, *best) || is_nearer) best = std::move(next);
    }
    return best;
  }

  [[nodiscard]] Candidate candidate(std::size_t row) const {
    Candidate result{.row = row, .names = cells(row, false)};
    result.fault = misalignment(row, result.names);
    // A "#" that stands over a column is the name of a counter.
    result.is_comment = comment_mark_bytes(records_.cell(row, 0)) > 0 &&
                        (result.names[0] != "#" || !result.fault.empty());
    std::set<std::string_view> labels;
    for (const std::string& name : result.names) {
      if (is_label(name)) labels.insert(name);
    }
    result.labels = labels.size();
    result.has_position = 2 * result.labels > shape_.width && names_position(result.names);
    if (const std::size_t next = next_text_row(row); holds_units(next)) result.units_row = next;
    return result;
  }

  /// As in "DO (mg/l)". Units that do not line up are left out.
  [[nodiscard]] Cells names_with_units(const Candidate& header) const {
    Cells names = header.names;
    const Cells units = header.units_row ? cells(*header.units_row, true) : Cells{};
    if (has_blanks() && units.size() != names.size()) return names;
    for (std::size_t column = 0; column < std::min(names.size(), units.size()); ++column) {
      const std::string& unit = units[column];
      if (is_missing(unit) || names[column] == unit || names[column].ends_with(" " + unit))
        continue;
      const bool has_brackets = unit[0] == '(' || unit[0] == '[';
      names[column] = names[column].empty()
                          ? unit
                          : names[column] + (has_brackets ? " " + unit : " (" + unit + ")");
    }
    return names;
  }

  /// The next record, past a line that is drawn across the table.
  [[nodiscard]] std::size_t next_text_row(std::size_t row) const {
    const std::size_t next = row + 1;
    const bool is_rule =
        next < records_.size() && records_.cell(next, 0).size() > 1 &&
        records_.cell(next, 0).find_first_not_of("-=_+| ") == std::string_view::npos &&
        !is_data(next);
    return is_rule ? next + 1 : next;
  }

 private:
  /// A line of prose that mentions a position must not displace a header that lines up.
  static bool outranks(const Candidate& next, const Candidate& best) {
    if (next.fault.empty() != best.fault.empty()) {
      const Candidate& aligned = next.fault.empty() ? next : best;
      const Candidate& other = next.fault.empty() ? best : next;
      if (other.is_comment || (!aligned.is_comment && aligned.row > other.row))
        return next.fault.empty();
    }
    return next.rank() > best.rank();
  }

  [[nodiscard]] bool has_blanks() const { return search_.separator == ' '; }
  [[nodiscard]] bool is_data(std::size_t row) const {
    return std::ranges::binary_search(shape_.rows, row);
  }

  [[nodiscard]] std::string_view line_of(std::size_t row) const {
    const std::size_t index = records_.line(row) - 1;
    return index < search_.lines.size() ? std::string_view(search_.lines[index]) : "";
  }

  [[nodiscard]] std::vector<std::string_view> data_lines() const {
    std::vector<std::string_view> lines;
    if (!has_blanks()) return lines;
    for (const std::size_t row : shape_.rows) lines.push_back(line_of(row));
    return lines;
  }

  /// Without the mark of a comment. Words that cannot be shared out among the columns stay apart.
  [[nodiscard]] Cells cells(std::size_t row, bool may_have_gaps) const {
    if (has_blanks()) {
      std::string line(line_of(row));
      line.erase(line.find_last_not_of(" \t;,&|") + 1);
      const std::size_t mark = line.starts_with('%') ? 1 : comment_mark_bytes(line);
      for (const std::string& text : {std::string(mark, ' ') + line.substr(mark), line}) {
        if (Cells aligned = aligner_.cells(text, may_have_gaps); !aligned.empty()) return aligned;
      }
    }
    Cells result;
    const std::size_t width = records_.width(row) == shape_.width
                                  ? std::max(records_.filled_width(row), shape_.filled_width)
                                  : records_.filled_width(row);
    for (std::size_t column = 0; column < width; ++column)
      result.emplace_back(records_.cell(row, column));
    const std::string first(
        trimmed(std::string_view(result[0]).substr(comment_mark_bytes(result[0]))));
    if (!first.empty()) result[0] = first;
    return result;
  }

  [[nodiscard]] bool is_mostly_labels(const Candidate& candidate) const {
    const Cells& names = candidate.names;
    if (has_blanks() && std::ranges::any_of(names, is_number)) return false;
    return 2 * std::ranges::count_if(shape_.numeric,
                                     [&](std::size_t column) {
                                       return column < names.size() && is_label(names[column]);
                                     }) >
           std::ssize(shape_.numeric);
  }

  [[nodiscard]] bool holds_units(std::size_t row) const {
    if (row + 1 >= records_.size() || is_data(row)) return false;
    std::size_t labels = 0;
    std::size_t units = 0;
    for (const std::string& cell : cells(row, true)) {
      if (is_missing(cell)) continue;
      ++labels;
      if (looks_like_unit(cell)) ++units;
    }
    return 2 * units > labels;
  }

  [[nodiscard]] std::string misalignment(std::size_t row, const Cells& names) const {
    const bool has_too_many =
        names.size() > shape_.width && (has_blanks() || names.size() > shape_.widest) &&
        !std::ranges::all_of(std::span(names).subspan(shape_.width), names_remark);
    if (has_too_many || names.size() < shape_.filled_width) {
      return fmt::format("it has {} {} over {} columns", names.size(),
                         has_blanks() ? "words" : "names",
                         has_too_many ? shape_.width : shape_.filled_width);
    }
    if (search_.separator != '\t') return {};
    // Tabs that only pad the columns leave names over nothing, and numbers under no name.
    const auto is_unnamed = [&](std::size_t column) {
      return column > 0 && records_.cell(row, column).empty();
    };
    for (std::size_t column = 0;
         std::ranges::any_of(shape_.numeric, is_unnamed) && column < names.size(); ++column) {
      const auto is_empty = [&](std::size_t data) { return records_.cell(data, column).empty(); };
      if (!names[column].empty() && std::ranges::all_of(shape_.rows, is_empty))
        return fmt::format("its tabs put {} over an empty column", excerpt(names[column]));
    }
    return {};
  }

  const Records& records_;
  const HeaderSearch& search_;
  DataShape shape_;
  WordAligner aligner_;
};

/// Exports that were pasted together may order their columns differently.
Result<> check_later_headers(const Records& records, std::size_t header, std::size_t first_row) {
  std::set<std::string_view> known;
  const std::size_t width = records.filled_width(header);
  for (std::size_t column = 0; column < width; ++column) known.insert(records.cell(header, column));
  for (std::size_t row = first_row; row < records.size(); ++row) {
    std::size_t named = 0;
    std::size_t changed = 0;
    for (std::size_t column = 0; column < std::min(width, records.width(row)); ++column) {
      const std::string_view text = records.cell(row, column);
      if (!text.empty() && !is_digit(text[0]) && known.contains(text)) ++named;
      if (text != records.cell(header, column)) ++changed;
    }
    if (2 * named > width && changed > 0) {
      return invalid("line {} starts another table with other columns; split the file there",
                     records.line(row));
    }
  }
  return {};
}

Result<std::optional<Candidate>> choose_header(const Records& records, const HeaderFinder& finder,
                                               std::optional<int> header_line) {
  if (!header_line) return finder.best();
  if (*header_line == 0) return std::nullopt;
  for (std::size_t row = 0; row < records.size(); ++row) {
    if (records.line(row) == *header_line) return finder.candidate(row);
  }
  return invalid("no row starts on line {}, which was given as the header", *header_line);
}

}  // namespace

Result<Sheet> find_header(Records records, const HeaderSearch& search) {
  if (records.size() == 0) return invalid("is empty");
  const HeaderFinder finder(records, search);
  const DataShape& shape = finder.shape();
  if (shape.width == 0)
    return invalid("has no rows of numbers below {}", excerpt(records.cell(0, 0)));
  const std::optional<Candidate> header =
      FLOTILLA_TRY(choose_header(records, finder, search.format.header_line));
  const bool has_blanks = search.separator == ' ';

  // Where cells have separators of their own, the user may vouch for names that stop short or run
  // on.
  Sheet sheet{.has_names =
                  header && (header->fault.empty() || (search.format.header_line && !has_blanks))};
  if (header) sheet.first_row = finder.next_text_row(header->units_row.value_or(header->row));
  if (sheet.first_row == records.size()) return invalid("has no rows below its header");
  if (sheet.has_names) {
    FLOTILLA_TRY(check_later_headers(records, header->row, sheet.first_row));
    sheet.names = finder.names_with_units(*header);
    if (header->row > 0) {
      sheet.notes.push_back(fmt::format("the header is on line {}; the lines above it are not read",
                                        records.line(header->row)));
    }
  } else if (header) {
    sheet.header_fault = fmt::format("line {} is not used as the header, as {}",
                                     records.line(header->row), header->fault);
    if (const std::string& setting = search.format.settings.header_line;
        !has_blanks && !setting.empty()) {
      sheet.header_fault += fmt::format(" ({} takes its names from the left)",
                                        with_value(setting, records.line(header->row)));
    }
    sheet.notes.push_back(sheet.header_fault);
  }
  sheet.names.resize(sheet.has_names ? std::max(sheet.names.size(), shape.filled_width)
                                     : shape.width);
  for (std::size_t column = 0; column < sheet.names.size(); ++column) {
    if (sheet.names[column].empty()) sheet.names[column] = fmt::format("column_{}", column + 1);
  }
  // Between blanks an empty cell leaves no trace, so every later cell of its row has moved.
  const std::size_t numeric_width = shape.numeric.empty() ? 0 : shape.numeric.back() + 1;
  sheet.row_shape = has_blanks ? RowShape{shape.width, shape.numeric}
                               : RowShape{std::min(numeric_width, sheet.names.size())};
  sheet.records = std::move(records);
  return sheet;
}

}  // namespace flotilla::table
