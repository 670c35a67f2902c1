#pragma once

#include <string>

#include "app/chaos/chaos.hpp"
#include "app/outputs/text/summary.hpp"

namespace flotilla::chaos {

/// Such as "broke guarantee 2 at 80.0 s, boat-1 works with no lease".
std::string describe(const Violation& violation);

/// What broke, and how to replay it.
Summary summary_of(const Failure& failure);

/// The content of chaos.json.
std::string to_json(const Report& report);

/// For a person: the table of faults, the map's quality, and how to replay each failure.
std::string to_text(const Report& report);

/// `word` as it must be typed to reach a program unchanged through a POSIX shell.
std::string shell_quoted(const std::string& word);

}  // namespace flotilla::chaos
