#include "sim/shore_station.hpp"

#include "messages/wire.hpp"
#include "sim/faults/afflicted_disk.hpp"

namespace flotilla {

void open_shore_station(ShoreSetup setup, World& world, Switchboard& switchboard) {
  using Made = Result<std::unique_ptr<Machine>>;
  const auto afflictions = std::make_shared<Afflictions>(world, kCoordinator);
  CoordinatorSetup& coordinator = setup.coordinator;
  coordinator.clock = afflictions.get();
  coordinator.store = afflicted(coordinator.store, afflictions);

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
  switchboard.spawn(afflicted({kPlanWorker, plan_worker, true}, afflictions,
                              {.latency_s = setup.plan_latency_s, .wrap = setup.wrap}));
  switchboard.spawn(afflicted({kStoreWorker, store_worker, true}, afflictions,
                              {.latency_s = setup.commit_latency_s}));
  switchboard.spawn(afflicted({kCoordinator, resume, true}, afflictions, {.wrap = setup.wrap}));
}

bool is_for_coordinator(const pb::Envelope& envelope) {
  return envelope.to() == kCoordinator &&
         (envelope.has_heartbeat() || envelope.has_command() || envelope.has_briefing_request());
}

}  // namespace flotilla
