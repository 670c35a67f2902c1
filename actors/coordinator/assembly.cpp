#include "actors/coordinator/assembly.hpp"

namespace flotilla {

CoordinatorActors assemble_coordinator(const CoordinatorSetup& setup,
                                       const PlanningSetup& planning) {
  using Made = Result<std::unique_ptr<Machine>>;
  const auto plan_worker = [planning]() -> Made { return std::make_unique<PlanWorker>(planning); };
  const auto store_worker = [store = setup.store]() -> Made {
    return std::make_unique<StoreWorker>(store);
  };
  const auto coordinator = [setup] { return Coordinator::resume(setup); };
  return {{kPlanWorker, plan_worker, true},
          {kStoreWorker, store_worker, true},
          {kCoordinator, coordinator, true}};
}

void spawn(CoordinatorActors actors, MessageRouter& router) {
  // The workers come first, so that none misses the coordinator's first job.
  router.spawn(std::move(actors.plan_worker));
  router.spawn(std::move(actors.store_worker));
  router.spawn(std::move(actors.coordinator));
}

bool is_for_coordinator(const pb::Envelope& envelope) {
  return envelope.to() == kCoordinator &&
         (envelope.has_heartbeat() || envelope.has_command() || envelope.has_spec_request());
}

}  // namespace flotilla
