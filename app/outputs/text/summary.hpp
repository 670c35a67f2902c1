#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace flotilla {

/// What a command concludes. The terminal and the report both show it, so they cannot disagree.
/// Its first line is the answer.
class Summary {
 public:
  using Row = std::vector<std::string>;
  using Rows = std::vector<Row>;

  enum class Kind : std::uint8_t { kLine, kDetail, kWarning, kHeading, kTable, kCode, kPlot };

  struct Block {
    Kind kind = Kind::kLine;
    std::string text = {};  ///< A plot's is SVG.
    Rows rows = {};         ///< A table's. The first is its heading.
    std::string name = {};  ///< A plot's, for the file that it is saved as.

    /// Whether every cell under the heading is a number or empty, so that it aligns to the right.
    [[nodiscard]] bool is_numeric(std::size_t column) const;
  };

  /// Adds any number of lines. An indented one is a detail of the line before.
  void say(std::string_view lines) { add_lines(Kind::kLine, lines); }
  /// Likewise, for what the reader must not miss.
  void warn(std::string_view lines) { add_lines(Kind::kWarning, lines); }
  void heading(std::string text);
  /// Columns that are empty under their heading are left out, as is a table with no body.
  void table(Rows rows);
  /// Keeps its line breaks and spaces.
  void code(std::string text);
  /// The terminal leaves it out.
  void plot(std::string name, std::string svg);

  void append(const Summary& more);
  /// Makes the first line of `opening` the answer.
  void prepend(const Summary& opening);

  [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }
  /// For the terminal.
  [[nodiscard]] std::string text() const;

 private:
  void add_lines(Kind kind, std::string_view lines);

  std::vector<Block> blocks_;
};

}  // namespace flotilla
