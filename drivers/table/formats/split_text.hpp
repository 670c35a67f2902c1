#pragma once

#include <csv.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "drivers/table/records.hpp"

namespace flotilla::table {

/// How a text table's lines are cut into cells.
struct Dialect {
  char separator = ',';       ///< A space stands for any run of spaces and tabs.
  bool joins_stamps = false;  ///< With blanks: a date and the time after it are one cell.
};

/// Feeds libcsv a line at a time, so as to know where each row starts.
class Splitter {
 public:
  explicit Splitter(Dialect dialect);
  ~Splitter();
  Splitter(const Splitter&) = delete;
  Splitter& operator=(const Splitter&) = delete;

  Result<> take(std::string_view line, int number);
  /// Fails inside a quoted cell.
  [[nodiscard]] Result<> check_closed() const;
  Records& records() { return records_; }

 private:
  static void on_cell(void* bytes, std::size_t size, void* data);
  static void on_row(int terminator, void* data);
  void add_words();

  csv_parser parser_{};
  Dialect dialect_;
  Records records_;
  std::vector<std::string> words_;  ///< The row so far, where blanks separate its cells.
  int line_ = 0;
  int row_line_ = 0;
  std::size_t cells_ = 0;
  bool in_row_ = false;
  bool swallows_rows_ = false;
};

}  // namespace flotilla::table
