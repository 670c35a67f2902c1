#pragma once

#include <string>

#include "app/shell/live_process.hpp"
#include "messages/record.pb.h"

namespace flotilla {

struct RecoveredMission {
  pb::MissionSpec spec;
  pb::Record record;  ///< Only its time. The boats deliver the rest to the coordinator.
  double time_scale = 1;
};

/// As `is_for_coordinator`, but it also admits the boats' copies of the mission.
bool is_for_recovery(const pb::Envelope& envelope);

/// Stands in for the coordinator until it has the mission from its boats. If they are of several
/// missions it fails and names them, unless `mission_id` picks one.
Result<RecoveredMission> recover_mission(LiveProcess& process, const std::string& mission_id);

}  // namespace flotilla
