#include "sim/simulated_coordinator.hpp"

#include "messages/faults.hpp"
#include "sim/faults/fault_controller.hpp"
#include "sim/faults/faulty_disk.hpp"

namespace flotilla {

CoordinatorActors simulated_coordinator(CoordinatorSetup setup, const PlanningSetup& planning,
                                        World& world, const CoordinatorSimulation& simulation) {
  const pb::Mission& mission = setup.scenario->mission;
  const auto injector = std::make_shared<FaultInjector>(world, kCoordinator);
  setup.clock = injector.get();
  setup.store = with_faults(setup.store, injector);
  setup.extension = std::make_shared<FaultController>(true);
  setup.earliest_end_s = last_arrival_s(mission);
  setup.reserved_launch_slots = hosted_boats(mission).size();
  if (!mission.faults().empty())
    setup.no_real_boats = "a real boat cannot join a mission with scheduled faults";

  const CoordinatorActors real = assemble_coordinator(setup, planning);
  return {with_faults(real.plan_worker, injector,
                      {.latency_s = simulation.plan_latency_s, .wrap = simulation.wrap}),
          with_faults(real.store_worker, injector, {.latency_s = simulation.commit_latency_s}),
          with_faults(real.coordinator, injector, {.wrap = simulation.wrap})};
}

}  // namespace flotilla
