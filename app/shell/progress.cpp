#include "app/shell/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>

namespace flotilla {
namespace {

struct ProgressPrinter {
  std::string items;
  std::chrono::steady_clock::time_point start = {};

  void operator()(std::size_t done, std::size_t total) {
    const auto now = std::chrono::steady_clock::now();
    if (done == 0) {
      start = now;
      return;
    }
    const std::chrono::duration<double> spent = now - start;
    const double left_s =
        spent.count() * static_cast<double>(total - done) / static_cast<double>(done);
    const std::string line =
        fmt::format("{} of {} {}, about {:.0f} s to go", done, total, items, left_s);
    const bool is_new_tenth = done * 10 / total != (done - 1) * 10 / total;
    if (isatty(STDERR_FILENO) != 0) {
      fmt::print(stderr, "\r{}\033[K", done == total ? "" : line);
    } else if (is_new_tenth && done < total) {
      fmt::print(stderr, "{}\n", line);
    }
  }
};

}  // namespace

NoteSink print_notes_to(std::FILE* stream) {
  return [stream](const std::string& lines) { fmt::print(stream, "{}", lines); };
}

Reporter stderr_reporter(const std::string& items) {
  return {.note = print_notes_to(stderr), .progress = ProgressPrinter{items}};
}

}  // namespace flotilla
