#pragma once

#include "actors/coordinator/coordinator.hpp"
#include "actors/runtime/message_router.hpp"

namespace flotilla {

/// The three actors of a coordinator, not yet running. The simulator may wrap each.
struct CoordinatorActors {
  ActorSpec plan_worker;
  ActorSpec store_worker;
  ActorSpec coordinator;
};

CoordinatorActors assemble_coordinator(const CoordinatorSetup& setup,
                                       const PlanningSetup& planning);
void spawn(CoordinatorActors actors, MessageRouter& router);

/// Whether an envelope from the network may reach the coordinator's process.
bool is_for_coordinator(const pb::Envelope& envelope);

}  // namespace flotilla
