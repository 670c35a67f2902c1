#pragma once

#include "messages/fleet.pb.h"

namespace flotilla {

/// Leaves out what the coordinator has had from this incarnation already.
void abbreviate(pb::Heartbeat& heartbeat);

inline bool is_brief(const pb::Heartbeat& heartbeat) { return !heartbeat.has_mission(); }

/// Puts it back, from an earlier report of the same incarnation.
void expand(pb::Heartbeat& brief, const std::string& mission, const std::string& journal,
            const pb::Report& earlier);

}  // namespace flotilla
