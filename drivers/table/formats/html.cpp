// The largest table of an HTML page, as In-Situ's VuSitu and some loggers' ".xls" exports are.
#include <algorithm>

#include "drivers/table/cells.hpp"
#include "drivers/table/formats/format.hpp"
#include "drivers/table/formats/markup.hpp"
#include "drivers/table/header/find_header.hpp"
#include "drivers/table/text.hpp"

namespace flotilla::table {
namespace {

constexpr std::size_t kMaxNesting = 100;

/// One table, in which a cell that spans columns or rows leaves empty cells in them.
class Grid {
 public:
  void start_cell(const MarkupHandler::Attributes& attributes) {
    end_cell();
    for (; column_ < rows_covered_.size() && rows_covered_[column_] > 0; ++column_)
      records.add_cell("");
    const auto span = [&](std::string_view name, std::size_t most) {
      return static_cast<std::size_t>(
          std::clamp<double>(number_in(attributes(name), '.').value_or(1), 1, most));
    };
    span_ = column_ < kMaxColumns ? span("colspan", kMaxColumns - column_) : 0;
    rows_covered_.resize(std::max(rows_covered_.size(), column_ + span_));
    std::ranges::fill(std::span(rows_covered_).subspan(column_, span_), span("rowspan", kMaxRows));
  }

  /// Any run of white space is one space, as in a browser.
  void add_text(std::string_view text) {
    for (const char letter : text) {
      if (span_ == 0 || cell_.size() > kMaxMarkupCellBytes) return;
      const bool is_space = letter == ' ' || letter == '\t' || letter == '\n' || letter == '\r';
      if (!is_space || !cell_.ends_with(' ')) cell_ += is_space ? ' ' : letter;
    }
  }

  void end_cell() {
    for (std::size_t i = 0; i < span_; ++i) records.add_cell(i == 0 ? trimmed(cell_) : "");
    column_ += span_;
    span_ = 0;
    cell_.clear();
  }

  /// Rows are numbered within the table, since a page may be all on one line.
  void end_row() {
    end_cell();
    if (column_ == 0) return;
    records.end_row(++row_);
    for (std::size_t& rows : rows_covered_) rows -= rows > 0 ? 1 : 0;
    column_ = 0;
  }

  Records records;

 private:
  std::string cell_;
  std::size_t span_ = 0;  ///< Of the open cell, or 0.
  std::size_t column_ = 0;
  int row_ = 0;
  std::vector<std::size_t> rows_covered_;
};

class TableCollector final : public MarkupHandler {
 public:
  void start(std::string_view name, const Attributes& attributes) override {
    if (!status_) return;
    if (name == "table") open_.emplace_back();
    if (open_.size() > kMaxNesting)
      status_ = invalid("has tables nested over {} deep", kMaxNesting);
    if (open_.empty()) return;
    if (name == "tr") open_.back().end_row();
    if (name == "td" || name == "th") open_.back().start_cell(attributes);
    if (name == "br" || name == "p" || name == "div") open_.back().add_text(" ");
    // A footnote's number must not run into the reading before it.
    if (name == "sup") open_.back().add_text("^");
    if (status_) status_ = open_.back().records.check_size();
  }

  void text(std::string_view text) override {
    if (!open_.empty()) open_.back().add_text(text);
  }

  void end(std::string_view name) override {
    if (open_.empty() || !status_) return;
    if (name == "td" || name == "th") open_.back().end_cell();
    if (name == "table") end_table();
  }

  [[nodiscard]] Result<> check() const override { return status_; }

  Result<Sheet> sheet(const TableFormat& options) {
    while (!open_.empty()) end_table();
    if (largest_.size() == 0) return invalid("is an HTML page with no table");
    Sheet sheet = FLOTILLA_TRY(find_header(std::move(largest_), {options}));
    if (tables_ > 1)
      sheet.notes.push_back(fmt::format("only the largest of its {} tables is read", tables_));
    return sheet;
  }

 private:
  void end_table() {
    open_.back().end_row();
    ++tables_;
    if (open_.back().records.cell_count() > largest_.cell_count())
      largest_ = std::move(open_.back().records);
    open_.pop_back();
  }

  std::vector<Grid> open_;
  Records largest_;
  int tables_ = 0;
  Result<> status_;
};

bool is_html(const Source& source) {
  const std::string head = markup_head(source);
  return head.find("<html") != std::string::npos || head.starts_with("<!doctype html") ||
         head.starts_with("<table") || (!head.empty() && source.has_extension({".htm", ".html"}));
}

Result<Sheet> read_html(Source& source, const TableFormat& options) {
  TableCollector collector;
  FLOTILLA_TRY(read_markup(source, Markup::kHtml, collector));
  return collector.sheet(options);
}

}  // namespace

const Format kHtml{.max_mb = 2048, .recognises = is_html, .read = read_html};

}  // namespace flotilla::table
