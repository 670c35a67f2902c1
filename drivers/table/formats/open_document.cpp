// OpenDocument spreadsheets (.ods). GDAL gives up on one with over 10 MB in its cells, so the
// document is streamed here.
#include <algorithm>
#include <utility>

#include "drivers/table/cells.hpp"
#include "drivers/table/formats/format.hpp"
#include "drivers/table/formats/markup.hpp"
#include "drivers/table/header/find_header.hpp"
#include "drivers/table/text.hpp"

namespace flotilla::table {
namespace {

std::size_t count_in(std::string_view attribute) {
  return static_cast<std::size_t>(
      std::clamp<double>(number_in(attribute, '.').value_or(1), 1, kMaxRows + 1));
}

/// What a cell holds, as against how it is shown. A time of day is stored as PT10H30M00S.
std::string stored_value(const MarkupHandler::Attributes& attributes) {
  if (const std::string_view time = attributes("office:time-value"); time.starts_with("PT")) {
    std::string clock(time.substr(2, time.find('S') - 2));
    std::ranges::replace_if(clock, is_letter, ':');
    return clock;
  }
  if (const std::string_view truth = attributes("office:boolean-value"); !truth.empty())
    return truth == "true" ? "1" : "0";
  const std::string_view date = attributes("office:date-value");
  return std::string(date.empty() ? attributes("office:value") : date);
}

/// A formula that failed may be stored as 0. A column that is too narrow shows only ###.
bool shows_error(std::string_view text) {
  return text.starts_with("Err:") || (text.starts_with('#') && !text.ends_with('#'));
}

/// The document leaves out the empty cells at a row's end, but such a row has lost none.
Result<Records> padded(const Records& rows, std::size_t width) {
  Records grid;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::size_t column = 0; column < width; ++column) grid.add_cell(rows.cell(row, column));
    grid.end_row(rows.line(row));
    FLOTILLA_TRY(grid.check_size());
  }
  return grid;
}

class SheetCollector final : public MarkupHandler {
 public:
  void start(std::string_view name, const Attributes& attributes) override {
    if (skipped_depth_ > 0 || is_one_of(name, {"annotation", "frame", "shapes", "dde-links"})) {
      ++skipped_depth_;
    } else if (name == "table") {
      open_ = {.name = std::string(attributes("table:name"))};
    } else if (name == "table-row") {
      row_repeats_ = count_in(attributes("table:number-rows-repeated"));
      cells_.clear();
      column_ = 0;
    } else if (is_cell(name)) {
      cell_repeats_ = count_in(attributes("table:number-columns-repeated"));
      value_ = stored_value(attributes);
      text_.clear();
    } else if (is_one_of(name, {"p", "s", "tab", "line-break"})) {
      text(" ");
    }
  }

  void text(std::string_view text) override {
    if (skipped_depth_ == 0 && text_.size() < kMaxMarkupCellBytes) text_ += text;
  }

  void end(std::string_view name) override {
    if (skipped_depth_ > 0) {
      --skipped_depth_;
    } else if (is_cell(name) && status_) {
      status_ = end_cell();
    } else if (name == "table-row" && status_) {
      status_ = end_row();
    } else if (name == "table") {
      ++sheets_;
      if (open_.rows.cell_count() > largest_.rows.cell_count()) std::swap(largest_, open_);
    }
  }

  [[nodiscard]] Result<> check() const override { return status_; }

  [[nodiscard]] Result<Sheet> sheet(const TableFormat& options) const {
    if (largest_.rows.size() == 0) return invalid("is empty");
    Records grid = FLOTILLA_TRY(padded(largest_.rows, largest_.width));
    Sheet sheet = FLOTILLA_TRY(find_header(std::move(grid), {options}));
    if (sheets_ > 1) sheet.notes.insert(sheet.notes.begin(), largest_sheet_note(largest_.name));
    return sheet;
  }

 private:
  struct Grid {
    std::string name;
    Records rows = {};
    std::size_t width = 0;
    std::size_t last_row = 0;
  };

  static bool is_cell(std::string_view name) {
    return name == "table-cell" || name == "covered-table-cell";
  }

  Result<> end_cell() {
    const std::size_t first = std::exchange(column_, column_ + cell_repeats_);
    std::ranges::replace(text_, '\n', ' ');
    const std::string_view shown = trimmed(text_);
    const std::string cell(value_.empty() || shows_error(shown) ? shown : value_);
    if (cell.empty()) return {};
    if (column_ > kMaxColumns) return invalid("has over {} columns", kMaxColumns);
    cells_.resize(first);
    cells_.resize(column_, cell);
    return {};
  }

  Result<> end_row() {
    const std::size_t first = std::exchange(open_.last_row, open_.last_row + row_repeats_);
    if (cells_.empty()) return {};
    if (open_.last_row > kMaxRows) return invalid("has over {} million rows", kMaxRows / 1'000'000);
    open_.width = std::max(open_.width, cells_.size());
    for (std::size_t row = first; row < open_.last_row; ++row) {
      for (const std::string& cell : cells_) open_.rows.add_cell(cell);
      open_.rows.end_row(static_cast<int>(row + 1));
      FLOTILLA_TRY(open_.rows.check_size());
    }
    return {};
  }

  Result<> status_;
  Grid open_;
  Grid largest_;
  int sheets_ = 0;
  int skipped_depth_ = 0;  ///< Within a comment or a drawing, whose text is no cell's.
  std::vector<std::string> cells_;
  std::size_t column_ = 0;
  std::size_t row_repeats_ = 1;
  std::size_t cell_repeats_ = 1;
  std::string value_;
  std::string text_;
};

/// Loggers also give this name to text.
bool is_open_document(const Source& source) {
  return source.has_extension({".ods"}) && source.head().starts_with("PK");
}

Result<Sheet> read_open_document(Source& source, const TableFormat& options) {
  SheetCollector collector;
  FLOTILLA_TRY(read_zipped_xml(source, "content.xml", collector));
  return collector.sheet(options);
}

}  // namespace

const Format kOpenDocument{
    .max_mb = 128, .recognises = is_open_document, .read = read_open_document};

}  // namespace flotilla::table
