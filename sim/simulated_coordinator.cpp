#include "sim/simulated_coordinator.hpp"

#include "messages/mission/faults.hpp"
#include "messages/mission/fleet_boats.hpp"
#include "sim/faults/fault_controller.hpp"
#include "sim/faults/faulty_disk.hpp"
#include "sim/faults/schedule.hpp"

namespace flotilla {

CoordinatorActors simulated_coordinator(CoordinatorSetup setup, const PlanningSetup& planning,
                                        World& world, const CoordinatorSimulation& simulation) {
  const pb::Mission& mission = setup.scenario->mission;
  const auto injector = std::make_shared<FaultInjector>(world, kCoordinator);
  setup.clock = injector.get();
  setup.store = with_faults(setup.store, injector);
  const auto controller = std::make_shared<FaultController>(mission, true, simulation.programs);
  setup.extension = controller;
  setup.earliest_end_s = last_arrival_s(mission);
  setup.reserved_launch_slots = hosted_boats(mission).size();
  if (!mission.faults().empty())
    setup.no_real_boats = "a real boat cannot join a mission with scheduled faults";

  const CoordinatorActors real = assemble_coordinator(setup, planning);
  return {with_faults(real.plan_worker, injector,
                      {.latency_s = simulation.plan_latency_s, .wrap = simulation.wrap}),
          with_faults(real.store_worker, injector, {.latency_s = simulation.commit_latency_s}),
          with_simulated_link(
              with_faults(real.coordinator, injector,
                          {.on_crash = simulation.on_crash, .wrap = simulation.wrap}),
              {setup.scenario, controller->link_conditions(), [&world] { return world.clock(); },
               &world.faults_felt, simulation.observer})};
}

CoordinatorActors hosting_simulated_boats(CoordinatorSetup setup, const PlanningSetup& planning,
                                          std::shared_ptr<LinkObserver> observer) {
  const auto controller = std::make_shared<FaultController>(setup.scenario->mission, false);
  setup.extension = controller;
  CoordinatorActors actors = assemble_coordinator(setup, planning);
  actors.coordinator =
      with_simulated_link(actors.coordinator, {.scenario = setup.scenario,
                                               .conditions = controller->link_conditions(),
                                               .observer = std::move(observer)});
  return actors;
}

}  // namespace flotilla
