#pragma once

#include <optional>
#include <string>

#include "messages/mission.pb.h"

namespace flotilla {

// `planner.command` runs with the user's rights. So it is never stored or sent, nor believed if it
// comes from a store or from the network.

bool has_planner_command(const pb::Mission& mission);
/// Removes it from the mission, and returns it.
std::optional<std::string> take_planner_command(pb::Mission& mission);
void set_planner_command(const std::string& command, pb::Mission& mission);

}  // namespace flotilla
