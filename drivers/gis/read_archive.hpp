#pragma once

#include <filesystem>
#include <functional>
#include <istream>

#include "core/result.hpp"

namespace flotilla {

/// Streams to `read` each file in a zip archive whose name fits the shell pattern, in any letter
/// case. Fails if there is none.
Result<> read_archive(const std::filesystem::path& file, const char* pattern,
                      const std::function<Result<>(std::istream&)>& read);

}  // namespace flotilla
