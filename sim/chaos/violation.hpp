#pragma once

#include <fmt/core.h>

#include <string>

namespace flotilla {

struct Violation {
  int guarantee = 0;  ///< As numbered in docs/guarantees.md; 0 for a missed expectation.
  double time_s = 0;
  std::string what;
  std::string rule = {};  ///< Of docs/boat-protocol.md, or the key of the expectation.

  /// Whether it is the same thing that went wrong.
  [[nodiscard]] bool is_like(const Violation& other) const {
    return guarantee == other.guarantee && (guarantee != 0 || rule == other.rule);
  }
};

inline std::string to_text(const Violation& violation) {
  const bool names_rule = violation.guarantee != 0 && !violation.rule.empty();
  return fmt::format(
      "at {:.1f} s, {}{}", violation.time_s, violation.what,
      names_rule ? fmt::format(" (the boat protocol's {} rule)", violation.rule) : "");
}

}  // namespace flotilla
