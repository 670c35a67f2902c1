#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <cstdlib>
#include <string>

#include "messages/record.pb.h"

namespace flotilla {

/// The reason that a STARTED event gives. `downtime_s` is the mission time since the last commit.
inline std::string start_reason(std::uint64_t epoch, std::size_t samples, double downtime_s) {
  return fmt::format(
      "the coordinator began epoch {} with {} samples{}", epoch, samples,
      downtime_s >= 1 ? fmt::format(", {:.0f} s after its last record", downtime_s) : "");
}

/// Reads it back. Zero for any other event.
inline double downtime_s(const pb::Event& event) {
  const std::size_t comma = event.reason().find(',');
  if (event.kind() != pb::Event::STARTED || comma == std::string::npos) return 0;
  return std::strtod(&event.reason()[comma + 1], nullptr);
}

}  // namespace flotilla
