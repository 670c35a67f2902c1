#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <istream>
#include <string>
#include <string_view>
#include <vector>

#include "core/result.hpp"

namespace flotilla::table {

/// A file that is read once, a block at a time, so that it may be a pipe or larger than memory.
/// Text is UTF-8, unless `encoding` or a byte-order mark says otherwise.
class Source {
 public:
  /// Reads the head of the stream, which must outlive the result.
  static Result<Source> open(std::istream& stream, std::filesystem::path path,
                             const std::string& encoding);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// In any letter case.
  [[nodiscard]] bool has_extension(std::initializer_list<std::string_view> extensions) const;
  /// The first bytes, by which a format is known, and the first whole lines of them as text.
  [[nodiscard]] std::string_view head() const { return head_; }
  [[nodiscard]] const std::vector<std::string>& head_lines() const { return head_lines_; }
  /// Whether any byte so far was not text in the encoding.
  [[nodiscard]] bool has_unknown_letters() const { return has_unknown_letters_; }

  /// Fails if the file is longer, and makes the reading of a longer pipe fail.
  Result<> limit_size(std::size_t max_mb);

  // Each of these reads the whole file, and stops at the first error.

  /// `take` returns how many of the bytes it used; the rest come again, with more after them.
  Result<> read_bytes(
      const std::function<Result<std::size_t>(std::string_view, bool at_end)>& take);
  Result<> read_text(const std::function<Result<>(std::string_view)>& take);
  /// A line ends in LF, CR or both. Lines are numbered from 1.
  Result<> read_lines(const std::function<Result<>(std::string_view, int number)>& take);

 private:
  Source(std::istream& stream, std::filesystem::path path);
  void append_block(std::string& bytes);

  std::istream* stream_;
  std::filesystem::path path_;
  std::string encoding_;
  std::size_t mark_bytes_ = 0;
  std::string head_;
  std::vector<std::string> head_lines_;
  std::size_t bytes_read_ = 0;
  std::size_t max_mb_ = 1;
  bool has_unknown_letters_ = false;
};

}  // namespace flotilla::table
