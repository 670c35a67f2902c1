#pragma once

#include <cstdint>
#include <vector>

#include "app/command.hpp"
#include "messages/mission.pb.h"

namespace flotilla {

/// MISSION.toml, and the flags that override it.
std::vector<Flag> mission_flags();

/// The mission as the user gave it, before any default that depends on the lake.
Result<pb::Mission> read_mission(const Arguments& arguments);

/// "7" or "1..100", both ends included.
Result<std::vector<std::uint64_t>> parse_seeds(const std::string& text);

}  // namespace flotilla
