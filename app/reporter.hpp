#pragma once

#include <cstddef>
#include <functional>
#include <string>

namespace flotilla {

/// Takes whole lines that the user should see but that are no result, such as the rows of a table
/// that could not be used.
using NoteSink = std::function<void(const std::string& lines)>;

/// Called with `done` at zero as the work starts, and again as each item ends.
using ProgressSink = std::function<void(std::size_t done, std::size_t total)>;

/// How a use case, which never prints, tells its caller what is going on. Calls may come from any
/// thread, but never two at once.
struct Reporter {
  NoteSink note = [](const std::string&) {};
  ProgressSink progress = [](std::size_t, std::size_t) {};
};

}  // namespace flotilla
