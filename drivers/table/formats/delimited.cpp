// CSV and other text tables. This is the format of any text that no other reader recognises.
#include <algorithm>

#include "drivers/table/cells.hpp"
#include "drivers/table/formats/format.hpp"
#include "drivers/table/formats/split_text.hpp"
#include "drivers/table/header/find_header.hpp"
#include "drivers/table/text.hpp"

namespace flotilla::table {
namespace {

using Lines = std::span<const std::string>;

/// The first rows, as far as they can be read.
Records sample_rows(Lines lines, Dialect dialect) {
  Splitter splitter(dialect);
  int number = 0;
  for (const std::string& line : lines) {
    if (!splitter.take(line, ++number) || splitter.records().size() == kRowsSampled) break;
  }
  return std::move(splitter.records());
}

struct Yield {
  std::size_t numbers = 0;
  std::size_t run_together = 0;  ///< Cells that hold several numbers with blanks between.
};

Yield yield_of(Lines lines, char separator) {
  const Records sample = sample_rows(lines, {separator});
  Yield yield;
  for (std::size_t row = 0; row < sample.size(); ++row) {
    for (std::size_t column = 0; sample.width(row) > 1 && column < sample.width(row); ++column) {
      const std::string_view cell = sample.cell(row, column);
      if (is_number(cell)) {
        ++yield.numbers;
      } else if (separator == '\t') {
        const std::vector<std::string_view> words = split_at_blanks(cell);
        if (words.size() > 1 && std::ranges::all_of(words, is_reading) && !is_reading(cell))
          ++yield.run_together;
      }
    }
  }
  return yield;
}

/// The one on a "sep=" line, or else that which yields most numbers.
char likeliest_separator(Lines head) {
  if (!head.empty() && head[0].starts_with("sep=") && head[0].size() > 4) return head[0][4];
  // Quotes are left out of it, so that a stray one is reported later as what it is.
  std::vector<std::string> lines(head.begin(), head.end());
  for (std::string& line : lines) std::erase(line, '"');
  const std::size_t filled = std::ranges::count(lines, false, &std::string::empty);
  char best = ',';
  std::size_t most = 0;
  // A comma may be a decimal mark, and a space part of a date, so they must win clearly.
  for (const auto& [separator, lead] :
       {std::pair{'\t', 1}, {';', 1}, {'|', 1}, {',', 2}, {' ', 4}}) {
    const Yield yield = yield_of(lines, separator);
    const bool has_mixed_blanks = 2 * yield.run_together >= std::min(filled, kRowsSampled);
    if (yield.numbers > most * lead && !has_mixed_blanks) {
      best = separator;
      most = yield.numbers;
    }
  }
  return best;
}

/// Such names stand over two columns. Were those joined, all later names would shift.
bool names_date_then_time(std::span<const std::string> names) {
  const auto are_apart = [](const std::string& first, const std::string& second) {
    const std::vector<std::string> words = words_of(first);
    return has_any(words, {"date", "day", "datum", "fecha"}) && !has_any(words, {"time"}) &&
           has_any(words_of(second), {"time", "clock", "utc", "zeit", "uhrzeit", "hora", "heure"});
  };
  return std::ranges::adjacent_find(names, are_apart) != names.end();
}

/// The first way of cutting the lines under which the header lines up with the data. Tabs may only
/// pad the columns, and one name may stand over a date and a time.
Dialect choose_dialect(Lines head, const TableFormat& options) {
  const Dialect plain{options.separator != 0 ? options.separator : likeliest_separator(head)};
  if (plain.separator != ' ' && (plain.separator != '\t' || options.separator != 0)) return plain;
  for (const Dialect dialect : {plain, Dialect{' '}, Dialect{' ', true}}) {
    const Result<Sheet> sheet =
        find_header(sample_rows(head, dialect), {options, dialect.separator, head});
    if (sheet && dialect.joins_stamps && names_date_then_time(sheet->names)) continue;
    if (sheet && sheet->header_fault.empty() &&
        (sheet->has_names || dialect.separator == plain.separator))
      return dialect;
  }
  return plain;
}

Result<Sheet> read_delimited(Source& source, const TableFormat& options) {
  const Dialect dialect = choose_dialect(source.head_lines(), options);
  Splitter splitter(dialect);
  FLOTILLA_TRY(source.read_lines(
      [&](std::string_view line, int number) { return splitter.take(line, number); }));
  FLOTILLA_TRY(splitter.check_closed());
  return find_header(std::move(splitter.records()),
                     {options, dialect.separator, source.head_lines()});
}

}  // namespace

const Format kDelimitedText{
    .max_mb = 512, .recognises = [](const Source&) { return true; }, .read = read_delimited};

}  // namespace flotilla::table
