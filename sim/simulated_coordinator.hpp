#pragma once

#include "actors/coordinator/assembly.hpp"
#include "sim/faults/faulty_process.hpp"

namespace flotilla {

struct CoordinatorSimulation {
  /// In virtual time work takes none, so these stand in for it.
  double plan_latency_s = 0;
  double commit_latency_s = 0;
  MachineWrapper wrap = {};
};

/// The real coordinator, with its actors, clock and store subject to the coordinator's faults, and
/// set to wait for the boats that the mission schedules.
CoordinatorActors simulated_coordinator(CoordinatorSetup setup, const PlanningSetup& planning,
                                        World& world, const CoordinatorSimulation& simulation = {});

}  // namespace flotilla
