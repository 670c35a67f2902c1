#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <mutex>
#include <string>

namespace flotilla {

/// Prints how far a batch has come: in place on a terminal, else a line for each tenth.
class Progress {
 public:
  /// `things` is what is counted, in the plural.
  Progress(std::size_t total, const char* things) : total_(total), things_(things) {}

  /// Any thread may call it.
  void count_one() {
    const std::scoped_lock lock(mutex_);
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start_;
    const bool new_tenth = (done_ + 1) * 10 / total_ != done_ * 10 / total_;
    ++done_;
    const double left_s =
        spent.count() * static_cast<double>(total_ - done_) / static_cast<double>(done_);
    const std::string line =
        fmt::format("{} of {} {}, about {:.0f} s to go", done_, total_, things_, left_s);
    if (isatty(STDERR_FILENO) != 0) {
      fmt::print(stderr, "\r{}\033[K", done_ == total_ ? "" : line);
    } else if (new_tenth && done_ < total_) {
      fmt::print(stderr, "{}\n", line);
    }
  }

 private:
  std::size_t total_;
  const char* things_;
  std::mutex mutex_;
  std::size_t done_ = 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace flotilla
