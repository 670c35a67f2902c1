#pragma once

#include <string>
#include <vector>

#include "core/result.hpp"
#include "messages/fleet.pb.h"

namespace flotilla {

/// An operator's command from its words, such as {"drop", "boat-2"} or
/// {"fault", "loss", "boat-1", "size=0.2", "for_s=300"}.
Result<pb::Command> parse_command(const std::vector<std::string>& words);

}  // namespace flotilla
