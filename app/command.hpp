#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/registry.hpp"

namespace flotilla {

struct Flag {
  std::string name;   ///< "--out", or "DIR" for a positional argument.
  std::string value;  ///< What the help calls its value; empty for a switch.
  std::string help;
  bool required = false;
  bool repeats = false;
};

/// The flags that were given, by name.
class Arguments {
 public:
  std::map<std::string, std::vector<std::string>> given;

  [[nodiscard]] bool has(const std::string& flag) const { return given.contains(flag); }
  [[nodiscard]] std::string text(const std::string& flag, const std::string& otherwise = "") const {
    return has(flag) ? given.at(flag).back() : otherwise;
  }
  [[nodiscard]] std::vector<std::string> list(const std::string& flag) const {
    return has(flag) ? given.at(flag) : std::vector<std::string>{};
  }
  [[nodiscard]] Result<double> number(const std::string& flag, double otherwise, double min,
                                      double max) const;
  [[nodiscard]] Result<int> integer(const std::string& flag, int otherwise, int min, int max) const;
};

/// A subcommand. One adds itself with `const CommandRegistry::Add kAdded({...});`.
struct Command {
  std::string name;
  std::string summary;
  std::vector<Flag> flags;
  std::string examples;
  std::function<Result<>(const Arguments&)> run;
};

using CommandRegistry = Registry<Command>;

/// Runs the registered command that the arguments name, and returns the exit status.
int run_program(const std::string& name, const std::string& summary, int argc,
                const char* const* argv);

inline std::vector<Flag> operator+(std::vector<Flag> flags, const std::vector<Flag>& more) {
  flags.insert(flags.end(), more.begin(), more.end());
  return flags;
}

}  // namespace flotilla
