#include "app/outputs/text/summary.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace flotilla {
namespace {

/// In characters, of which UTF-8 gives some several bytes.
std::size_t width_of(const std::string& text) {
  constexpr unsigned kLeadingBits = 0xc0;
  constexpr unsigned kContinuation = 0x80;
  return std::ranges::count_if(
      text, [](unsigned char byte) { return (byte & kLeadingBits) != kContinuation; });
}

std::string table_text(const Summary::Block& table) {
  std::vector<std::string> lines(table.rows.size());
  for (std::size_t column = 0; column < table.rows[0].size(); ++column) {
    std::size_t width = 0;
    for (const Summary::Row& row : table.rows) width = std::max(width, width_of(row[column]));
    const bool is_numeric = table.is_numeric(column);
    for (std::size_t row = 0; row < lines.size(); ++row) {
      const std::string& cell = table.rows[row][column];
      const std::string padding(width - width_of(cell), ' ');
      lines[row] += "  " + (is_numeric ? padding + cell : cell + padding);
    }
  }
  std::string text;
  for (const std::string& line : lines)
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  return text;
}

}  // namespace

bool Summary::Block::is_numeric(std::size_t column) const {
  return column > 0 && std::ranges::all_of(std::span(rows).subspan(1), [column](const Row& row) {
           return row[column].empty() || row[column].find_first_of("+-0123456789") == 0;
         });
}

void Summary::add_lines(Kind kind, std::string_view lines) {
  while (!lines.empty()) {
    const std::string_view line = lines.substr(0, lines.find('\n'));
    lines.remove_prefix(std::min(line.size() + 1, lines.size()));
    const std::size_t indent = line.find_first_not_of(' ');
    if (indent == std::string_view::npos) continue;
    blocks_.push_back({indent > 0 ? Kind::kDetail : kind, std::string(line.substr(indent))});
  }
}

void Summary::heading(std::string text) { blocks_.push_back({Kind::kHeading, std::move(text)}); }

void Summary::table(Rows rows) {
  if (rows.size() < 2) return;
  for (Row& row : rows) row.resize(rows[0].size());
  for (auto column = std::ssize(rows[0]) - 1; column > 0; --column) {
    const auto is_empty = [column](const Row& row) { return row[column].empty(); };
    if (!std::ranges::all_of(std::span(rows).subspan(1), is_empty)) continue;
    for (Row& row : rows) row.erase(row.begin() + column);
  }
  blocks_.push_back({.kind = Kind::kTable, .rows = std::move(rows)});
}

void Summary::code(std::string text) { blocks_.push_back({Kind::kCode, std::move(text)}); }

void Summary::plot(std::string name, std::string svg) {
  blocks_.push_back({.kind = Kind::kPlot, .text = std::move(svg), .name = std::move(name)});
}

void Summary::append(const Summary& more) {
  blocks_.insert(blocks_.end(), more.blocks_.begin(), more.blocks_.end());
}

void Summary::prepend(const Summary& opening) {
  blocks_.insert(blocks_.begin(), opening.blocks_.begin(), opening.blocks_.end());
}

std::string Summary::text() const {
  std::string text;
  Kind last = Kind::kLine;
  for (const Block& block : blocks_) {
    switch (block.kind) {
      case Kind::kLine:
      case Kind::kWarning:
        text += block.text + '\n';
        break;
      case Kind::kDetail:
        text += "  " + block.text + '\n';
        break;
      case Kind::kHeading:
        text += '\n' + block.text + '\n';
        break;
      case Kind::kTable:
        text += (last == Kind::kTable ? "\n" : "") + table_text(block);
        break;
      case Kind::kCode:
        text += block.text;
        break;
      case Kind::kPlot:
        break;
    }
    last = block.kind;
  }
  return text;
}

}  // namespace flotilla
