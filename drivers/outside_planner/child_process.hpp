#pragma once

#include <sys/types.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/result.hpp"

namespace flotilla {

/// A shell command in a process group of its own, which is killed with this object, or when we
/// end, however we do. Its output goes to our standard error, and its input is an empty pipe.
class ChildProcess {
 public:
  /// `variables` are NAME=VALUE, set on top of our own environment.
  static Result<std::unique_ptr<ChildProcess>> start(std::string command,
                                                     std::vector<std::string> variables);
  ChildProcess(pid_t pid, int input) : pid_(pid), input_(input) {}
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  /// To its whole group.
  void signal(int number) const;
  /// How it ended, in words, if it has.
  [[nodiscard]] std::optional<std::string> ending() const;
  [[nodiscard]] bool has_succeeded() const;

 private:
  pid_t pid_;
  int input_;
};

}  // namespace flotilla
