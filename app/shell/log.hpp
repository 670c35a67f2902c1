#pragma once

#include <string>
#include <string_view>

#include "messages/record.pb.h"

namespace flotilla {

// Each line has the time in UTC and a level. Progress and events go to standard output, and
// problems to standard error, where one that repeats is shown once a minute.

/// A program calls it first. It makes spdlog's default logger the one for problems.
void configure_logging();

void log_info(std::string_view text);
void log_warning(std::string_view text);
void log_event(const pb::Event& event);

}  // namespace flotilla
