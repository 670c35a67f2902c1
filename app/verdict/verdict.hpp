#pragma once

#include <cmath>
#include <filesystem>
#include <string>
#include <vector>

#include "core/result.hpp"

namespace flotilla {

/// One thing that a mission was held to.
struct Check {
  std::string name;
  bool passed = true;
  std::string finding;  ///< What was measured or found, in words.
  double measured = NAN;
};

using Verdict = std::vector<Check>;

/// A line for each check.
std::string to_text(const Verdict& verdict);
/// Each check is a test case of one suite.
std::string to_junit(const Verdict& verdict, const std::string& suite);

/// Writes the JUnit file, unless its name is empty. Then fails if any check did, and names them.
Result<> conclude(const Verdict& verdict, const std::string& suite,
                  const std::filesystem::path& junit_file);

}  // namespace flotilla
