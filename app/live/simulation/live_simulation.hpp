#pragma once

#include <atomic>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "actors/coordinator/assembly.hpp"
#include "app/live/serve.hpp"
#include "app/live/simulation/boat_launcher.hpp"
#include "app/verdict/live_guarantees.hpp"

namespace flotilla::live {

/// All that the simulator adds to a live coordinator: the boats that it hosts, the faults that may
/// strike them or it, and the checker that watches the boat protocol.
class LiveSimulation {
 public:
  /// It must outlive the process's actors.
  LiveSimulation(const Request& request, std::shared_ptr<const Scenario> scenario,
                 LiveProcess& process);

  /// Starts the coordinator at that mission time, and then the hosted boats. Faults can touch the
  /// coordinator itself only if the request shows that the mission is simulated.
  Result<> start(CoordinatorSetup setup, const PlanningSetup& planning, double time_s);

  [[nodiscard]] bool coordinator_is_simulated() const { return coordinator_is_simulated_; }
  [[nodiscard]] LiveEvidence evidence(const pb::Record& record) const;

 private:
  Result<> start_programs(std::vector<pb::BoatSettings> boats, World& world);

  const Request& request_;
  std::shared_ptr<const Scenario> scenario_;
  LiveProcess& process_;
  std::filesystem::path boats_folder_;
  BoatLauncher launcher_;
  std::shared_ptr<ProtocolChecker> protocol_;
  std::set<std::string> programs_;
  bool coordinator_is_simulated_ = false;
  std::atomic<bool> has_joined_ = false;
};

}  // namespace flotilla::live
