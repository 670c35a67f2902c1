#pragma once

#include "actors/coordinator/coordinator.hpp"
#include "actors/runtime/message_router.hpp"
#include "sim/faults/faulty_process.hpp"

namespace flotilla {

struct ShoreSetup {
  CoordinatorSetup coordinator;  ///< Its clock is filled in.
  PlanningSetup planning;
  /// In virtual time work takes none, so these stand in for it.
  double plan_latency_s = 0;
  double commit_latency_s = 0;
  MachineWrapper wrap = {};
};

/// Starts the coordinator and its two workers, subject to the coordinator's faults.
void open_shore_station(ShoreSetup setup, World& world, MessageRouter& router);

/// Whether an envelope from the network may reach the shore station's process.
bool is_for_coordinator(const pb::Envelope& envelope);

}  // namespace flotilla
