#pragma once

#include <string>

#include "actors/coordinator/fleet/roster.hpp"
#include "messages/mission/fleet_settings.hpp"

namespace flotilla {

/// Whether its key, if it has one, may speak for a boat of that name.
bool speaks_for(const Sender& sender, const std::string& boat);

/// Fails, with the reason for the boat's crew, unless the heartbeat's sender may speak for that
/// boat in this mission. A real boat is refused if `no_real_boats` gives a reason.
Result<> authorize(const Message& heartbeat, const Scenario& scenario, const Roster& roster,
                   const MissionRecord& record, const std::string& no_real_boats = "");

}  // namespace flotilla
