#pragma once

// Which boats a mission has, and what it says of each.

#include <string>
#include <vector>

#include "messages/mission.pb.h"

namespace flotilla {

/// What the mission says of that boat, if anything.
pb::BoatSettings boat_settings(const pb::Mission& mission, const std::string& name);
/// With the fleet's range and speed where it has none of its own.
pb::BoatSettings with_fleet_defaults(pb::BoatSettings boat, const pb::FleetSettings& fleet);

/// The simulated boats that start beside the coordinator: the named ones, then `boat-N` up to
/// the fleet's size, then those that are scheduled to join.
std::vector<pb::BoatSettings> hosted_boats(const pb::Mission& mission);
/// The boats that the mission names or hosts.
std::vector<std::string> known_boats(const pb::Mission& mission);

/// A boat's key speaks for the boat of its name, and for those named NAME-anything.
inline bool key_speaks_for(const std::string& key, const std::string& boat) {
  return boat == key || boat.starts_with(key + "-");
}

}  // namespace flotilla
