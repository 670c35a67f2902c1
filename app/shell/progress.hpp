#pragma once

#include <cstdio>
#include <string>

#include "app/reporter.hpp"

namespace flotilla {

/// The most that `--jobs` may ask for.
inline constexpr int kMaxThreads = 4096;

NoteSink print_notes_to(std::FILE* stream);

/// Prints notes and progress on stderr: progress in place on a terminal, else a line for each
/// tenth. `items` is what is counted, in the plural.
Reporter stderr_reporter(const std::string& items);

}  // namespace flotilla
