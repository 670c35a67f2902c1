#include "drivers/table/records.hpp"

#include <csv.h>

#include <limits>

#include "drivers/table/cells.hpp"
#include "drivers/table/text.hpp"

namespace flotilla::table {
namespace {

constexpr std::size_t kMaxColumns = 10'000;

/// Feeds libcsv a line at a time, so as to know where each row starts.
class Splitter {
 public:
  explicit Splitter(char separator) : separator_(separator) {
    csv_init(&parser_, CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(&parser_, separator);
    csv_set_blk_size(&parser_, 1 << 20);
  }
  ~Splitter() { csv_free(&parser_); }
  Splitter(const Splitter&) = delete;
  Splitter& operator=(const Splitter&) = delete;

  Result<Records> split(std::string_view text, std::size_t most_rows) {
    while (!text.empty() && records_.size() < most_rows) {
      const auto end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
      const std::string_view line(text.begin(), end);
      text.remove_prefix(line.size());
      text.remove_prefix(text.starts_with("\r\n") ? 2 : text.empty() ? 0 : 1);
      ++line_;
      if (!in_row_) {
        row_line_ = line_;
        cells_ = 0;
      }
      in_row_ = true;
      for (const std::string_view piece : {line, std::string_view("\n")}) {
        csv_parse(&parser_, piece.data(), piece.size(), on_cell, on_row, this);
      }
      if (cells_ > kMaxColumns)
        return invalid("line {} has over {} columns", row_line_, kMaxColumns);
      if (swallows_rows_) break;
    }
    if (in_row_ || swallows_rows_)
      return invalid("line {} opens a quote (\") and does not close it", row_line_);
    return std::move(records_);
  }

 private:
  static void on_cell(void* bytes, std::size_t size, void* data) {
    auto& self = *static_cast<Splitter*>(data);
    const std::string_view text(static_cast<const char*>(bytes), size);
    if (self.separator_ == ' ' && text.empty()) return;  // Columns lined up with spaces.
    if (++self.cells_ <= kMaxColumns) self.records_.add_cell(trimmed(text));
    // A note may span lines, but one that holds a whole row has run on to a later stray quote.
    const std::size_t rows = self.records_.size();
    if (self.line_ > self.row_line_ && rows > 0 && self.separator_ != ' ' &&
        text.find('\n') != std::string_view::npos) {
      const std::size_t separators = std::ranges::count(text, self.separator_);
      self.swallows_rows_ =
          self.swallows_rows_ ||
          separators + 1 >= std::max<std::size_t>(self.records_.width(rows - 1), 3);
    }
  }

  static void on_row(int /*terminator*/, void* data) {
    auto& self = *static_cast<Splitter*>(data);
    self.records_.end_row(self.row_line_);
    self.in_row_ = false;
  }

  csv_parser parser_{};
  char separator_;
  Records records_;
  int line_ = 0;
  int row_line_ = 0;
  std::size_t cells_ = 0;
  bool in_row_ = false;
  bool swallows_rows_ = false;
};

std::size_t numbers_found(std::string_view text, char separator) {
  const Result<Records> sample = Splitter(separator).split(text, kRowsSampled);
  std::size_t count = 0;
  for (std::size_t row = 0; sample && row < sample->size(); ++row) {
    for (std::size_t column = 0; sample->width(row) > 1 && column < sample->width(row); ++column) {
      count += is_number(sample->cell(row, column)) ? 1 : 0;
    }
  }
  return count;
}

char likeliest_separator(std::string_view text) {
  if (text.starts_with("sep=") && text.size() > 4) return text[4];
  // Quotes are left out of it, so that a stray one is reported later as what it is.
  std::string sample(text.substr(0, 1 << 18));
  std::erase(sample, '"');
  char best = ',';
  std::size_t most = 0;
  // A comma may be a decimal mark, and a space part of a date, so they must win clearly.
  for (const auto& [separator, lead] :
       {std::pair{'\t', 1}, {';', 1}, {'|', 1}, {',', 2}, {' ', 4}}) {
    if (const std::size_t count = numbers_found(sample, separator); count > most * lead) {
      best = separator;
      most = count;
    }
  }
  return best;
}

}  // namespace

void Records::add_cell(std::string_view text) {
  text_ += text;
  starts_.push_back(text_.size());
}

void Records::end_row(int line) {
  const std::uint32_t first = rows_.empty() ? 0 : rows_.back().end;
  if (starts_[first] == text_.size()) {
    starts_.resize(first + 1);
  } else {
    rows_.push_back({first, static_cast<std::uint32_t>(starts_.size() - 1), line});
  }
}

std::size_t Records::filled_width(std::size_t row) const {
  std::size_t filled = width(row);
  while (cell(row, filled - 1).empty()) --filled;
  return filled;
}

std::string_view Records::cell(std::size_t row, std::size_t column) const {
  if (column >= width(row)) return {};
  const std::size_t index = rows_[row].first + column;
  return std::string_view(text_).substr(starts_[index], starts_[index + 1] - starts_[index]);
}

Result<Records> split_records(std::string_view text, char separator) {
  return Splitter(separator != 0 ? separator : likeliest_separator(text))
      .split(text, std::numeric_limits<std::size_t>::max());
}

}  // namespace flotilla::table
