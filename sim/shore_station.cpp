#include "sim/shore_station.hpp"

#include "messages/wire.hpp"
#include "sim/faults/faulty_disk.hpp"

namespace flotilla {

void open_shore_station(ShoreSetup setup, World& world, MessageRouter& router) {
  using Made = Result<std::unique_ptr<Machine>>;
  const auto injector = std::make_shared<FaultInjector>(world, kCoordinator);
  CoordinatorSetup& coordinator = setup.coordinator;
  coordinator.clock = injector.get();
  coordinator.store = with_faults(coordinator.store, injector);

  const auto plan_worker = [planning = setup.planning]() -> Made {
    return std::make_unique<PlanWorker>(planning);
  };
  const auto store_worker = [store = coordinator.store]() -> Made {
    return std::make_unique<StoreWorker>(store);
  };
  const auto resume = [coordinator, &world]() mutable {
    coordinator.time_scale = world.clock().scale;
    return Coordinator::resume(coordinator);
  };
  router.spawn(with_faults({kPlanWorker, plan_worker, true}, injector,
                           {.latency_s = setup.plan_latency_s, .wrap = setup.wrap}));
  router.spawn(with_faults({kStoreWorker, store_worker, true}, injector,
                           {.latency_s = setup.commit_latency_s}));
  router.spawn(with_faults({kCoordinator, resume, true}, injector, {.wrap = setup.wrap}));
}

bool is_for_coordinator(const pb::Envelope& envelope) {
  return envelope.to() == kCoordinator &&
         (envelope.has_heartbeat() || envelope.has_command() || envelope.has_spec_request());
}

}  // namespace flotilla
