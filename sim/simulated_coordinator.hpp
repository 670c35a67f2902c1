#pragma once

#include <set>

#include "actors/coordinator/assembly.hpp"
#include "sim/faults/faulty_process.hpp"
#include "sim/faults/simulated_link.hpp"

namespace flotilla {

struct CoordinatorSimulation {
  /// In virtual time work takes none, so these stand in for it.
  double plan_latency_s = 0;
  double commit_latency_s = 0;
  MachineWrapper wrap = {};
  std::function<void(pb::Fault::Kind)> on_crash = {};
  std::shared_ptr<LinkObserver> observer = {};
  std::set<std::string> programs = {};  ///< The boats that are users' own programs.
};

/// The real coordinator, with its actors, clock and store subject to the coordinator's faults, and
/// set to wait for the boats that the mission schedules.
CoordinatorActors simulated_coordinator(CoordinatorSetup setup, const PlanningSetup& planning,
                                        World& world, const CoordinatorSimulation& simulation = {});

/// The real coordinator, which no fault can touch. Simulated boats that join it can be struck.
CoordinatorActors hosting_simulated_boats(CoordinatorSetup setup, const PlanningSetup& planning,
                                          std::shared_ptr<LinkObserver> observer = {});

}  // namespace flotilla
