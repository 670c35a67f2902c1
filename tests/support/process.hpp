#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/files.hpp"

namespace flotilla::test {

/// A child process, killed with the object if it is still running.
class Process {
 public:
  explicit Process(std::vector<std::string> command);
  ~Process();

  void signal(int number) const;
  /// Its exit status, 128 plus the signal that ended it, or nothing if it is still running.
  std::optional<int> wait(double timeout_s = 240);
  /// Standard output and standard error so far.
  [[nodiscard]] std::string output() const;

 private:
  TempDir dir_;
  pid_t pid_ = 0;
  std::optional<int> status_;
};

struct Outcome {
  int status = -1;
  std::string output;
};

Outcome run(std::vector<std::string> command);
/// Runs the `flotilla` program.
Outcome run_flotilla(std::vector<std::string> arguments);

/// Whether the condition came true in time.
bool eventually(const std::function<bool()>& condition, double timeout_s = 60);

/// A loopback port left in TIME_WAIT: a server can bind it, but the kernel gives it to nobody else.
int free_port();

}  // namespace flotilla::test
