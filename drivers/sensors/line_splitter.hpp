#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace flotilla {

/// Cuts a stream at CR or LF, and gives only lines that it saw from their first byte: the tail of
/// "7.01" would pass for a reading.
class LineSplitter {
 public:
  static constexpr std::size_t kMaxLineBytes = 1024;  ///< A longer line is dropped.

  /// The lines that these bytes complete, without empty ones.
  std::vector<std::string> feed(std::string_view bytes) {
    std::vector<std::string> lines;
    for (const char byte : bytes) {
      if (byte == '\r' || byte == '\n') {
        if (!line_.empty()) lines.push_back(line_);
        line_.clear();
        in_step_ = true;
      } else if (line_.size() == kMaxLineBytes) {
        lose_step();
      } else if (in_step_) {
        line_ += byte;
      }
    }
    return lines;
  }

  /// Bytes may have been missed.
  void lose_step() {
    line_.clear();
    in_step_ = false;
  }
  /// The stream has been quiet, so its next byte begins a line.
  void regain_step() { in_step_ = true; }
  [[nodiscard]] bool in_step() const { return in_step_; }

 private:
  std::string line_;
  bool in_step_ = false;
};

}  // namespace flotilla
