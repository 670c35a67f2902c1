#pragma once

#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <vector>

#include "actors/coordinator/planning/planning_setup.hpp"
#include "actors/coordinator/workers.hpp"
#include "sim/faults/shared_store.hpp"
#include "sim/faults/simulated_link.hpp"
#include "sim/memory_storage.hpp"
#include "sim/simulated_boat.hpp"
#include "sim/simulated_network.hpp"

namespace flotilla {

/// A whole mission on one thread in virtual time: an exact function of its scenario.
/// Several may run at once, each on its own thread.
class VirtualMission {
 public:
  /// The connection that an `intruder` fault comes in on.
  static constexpr const char* kOutsider = "outsider";

  struct Options {
    pb::Record earlier = {};  ///< Entries that are in the store from the start.
    std::function<void(const pb::Event&)> on_event = {};
    std::function<void(double time_s)> on_progress = {};  ///< Every virtual minute.
    /// The world runs on after the mission has ended, for as long as this says so.
    std::function<bool()> run_on = {};
    std::function<bool()> give_up = {};
    /// These two let checkers watch the coordinator, its plan worker and the boats, and tests plant
    /// faults.
    MachineWrapper wrap = {};
    std::function<std::shared_ptr<Store>(std::shared_ptr<Store>)> wrap_store = {};
    SimulatedHull::ChooseManoeuvre helm = choose_manoeuvre;  ///< For a test to plant a bad one.
    std::shared_ptr<LinkObserver> observer = {};
    /// It fails once several batteries' time has passed with no sample, and nothing left to wait
    /// for.
    bool ends_when_quiet = false;
  };

  /// Fails if there is no boat, or a fault aims at one that does not exist.
  static Result<> check(const Scenario& scenario);

  explicit VirtualMission(const Scenario& scenario);
  ~VirtualMission();

  /// Call once. Fails if the planner does, or if the mission does not end.
  Result<pb::Record> run(const Options& options);
  Result<pb::Record> run() { return run(Options{}); }

  [[nodiscard]] const World& world() const { return world_; }
  [[nodiscard]] MemoryStore& store() const { return *store_; }
  [[nodiscard]] const std::vector<SimulatedBoat>& boats() const { return boats_; }
  [[nodiscard]] int deepest_mailbox() const { return host_.deepest_mailbox(); }
  [[nodiscard]] int deepest_transport_queue() const { return network_.deepest_queue(); }

 private:
  Result<> launch_fleet(const Options& options);
  void start_coordinator(std::shared_ptr<Store> store, const Options& options);
  /// Does to the store what that kind of crash of the coordinator does.
  void restore_store(pb::Fault::Kind crash);
  [[nodiscard]] double time_limit_s(bool ends_when_quiet) const;

  Host host_;
  World world_;
  std::shared_ptr<MemoryStore> store_;
  SimulatedNetwork network_;
  std::list<MessageRouter> shores_;  ///< One for each coordinator; the last leads.
  std::optional<SharedStore> shared_store_;
  std::optional<Result<>> outcome_;
  MessageRouter fleet_;
  MessageRouter outsiders_;
  std::vector<SimulatedBoat> boats_;
};

}  // namespace flotilla
