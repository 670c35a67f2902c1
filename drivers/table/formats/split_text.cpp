#include "drivers/table/formats/split_text.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "drivers/table/cells.hpp"
#include "drivers/table/text.hpp"

namespace flotilla::table {
namespace {

constexpr std::size_t kMaxQuotedBytes = std::size_t{16} << 20;

/// Some loggers end each line with a mark of their own, such as ; or &.
std::string_view without_end_mark(std::string_view line, char separator) {
  const std::size_t last = line.find_last_not_of(" \t");
  const bool has_mark = last != std::string_view::npos && line[last] != separator &&
                        std::string_view(";,&|").find(line[last]) != std::string_view::npos;
  return has_mark ? line.substr(0, last) : line;
}

bool is_clock(std::string_view word) { return word.find(':') <= 2 && stamp_in(word).has_value(); }

bool is_date(std::string_view word) {
  return word.find(':') == std::string_view::npos && stamp_in(word).has_value();
}

}  // namespace

Splitter::Splitter(Dialect dialect) : dialect_(dialect) {
  csv_init(&parser_, CSV_STRICT_FINI | CSV_REPALL_NL);
  csv_set_delim(&parser_, dialect.separator);
  csv_set_blk_size(&parser_, 1 << 16);
}

Splitter::~Splitter() { csv_free(&parser_); }

Result<> Splitter::take(std::string_view line, int number) {
  line_ = number;
  if (!in_row_) {
    row_line_ = number;
    cells_ = 0;
  }
  in_row_ = true;
  std::string text(without_end_mark(line, dialect_.separator));
  if (dialect_.separator == ' ') std::ranges::replace(text, '\t', ' ');
  text += '\n';
  csv_parse(&parser_, text.data(), text.size(), on_cell, on_row, this);
  if (cells_ > kMaxColumns) return invalid("line {} has over {} columns", row_line_, kMaxColumns);
  swallows_rows_ = swallows_rows_ || csv_get_buffer_size(&parser_) > kMaxQuotedBytes;
  return swallows_rows_ ? check_closed() : records_.check_size();
}

Result<> Splitter::check_closed() const {
  if (!in_row_ && !swallows_rows_) return {};
  return invalid("line {} opens a quote (\") and does not close it", row_line_);
}

void Splitter::on_cell(void* bytes, std::size_t size, void* data) {
  auto& self = *static_cast<Splitter*>(data);
  const std::string_view text(static_cast<const char*>(bytes), size);
  const char separator = self.dialect_.separator;
  if ((separator == ' ' && text.empty()) || ++self.cells_ > kMaxColumns) return;
  if (separator == ' ') {
    self.words_.emplace_back(trimmed(text));
    return;
  }
  self.records_.add_cell(trimmed(text));
  // A note may span lines, but one that holds a whole row has run on to a later stray quote.
  const std::size_t rows = self.records_.size();
  if (self.line_ > self.row_line_ && rows > 0 && text.find('\n') != std::string_view::npos) {
    const std::size_t separators = std::ranges::count(text, separator);
    self.swallows_rows_ = self.swallows_rows_ ||
                          separators + 1 >= std::max<std::size_t>(self.records_.width(rows - 1), 3);
  }
}

void Splitter::on_row(int /*terminator*/, void* data) {
  auto& self = *static_cast<Splitter*>(data);
  self.add_words();
  self.records_.end_row(self.row_line_);
  self.in_row_ = false;
}

void Splitter::add_words() {
  for (std::size_t i = 0; i < words_.size();) {
    std::string cell = std::move(words_[i++]);
    if (dialect_.joins_stamps && i < words_.size() && is_clock(words_[i]) && is_date(cell))
      cell += ' ' + words_[i++];
    if (i < words_.size() && cell.find(':') != std::string::npos &&
        is_one_of(lower_case(words_[i]), {"am", "pm"})) {
      cell += ' ' + words_[i++];
    }
    records_.add_cell(cell);
  }
  words_.clear();
}

}  // namespace flotilla::table
