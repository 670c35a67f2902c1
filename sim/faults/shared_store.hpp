#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "actors/coordinator/record/lead_watch.hpp"
#include "actors/runtime/host.hpp"
#include "sim/world/world.hpp"

namespace flotilla {

/// A store that a standby can take over, as PostgreSQL's, in virtual time. A `failover` fault cuts
/// the leader off from it, and from it alone, so the old leader goes on hearing the boats.
class SharedStore {
 public:
  /// Starts a coordinator on its own connection to the store.
  using StartCoordinator = std::function<void(std::shared_ptr<Store> connection)>;

  /// It starts the first coordinator at once. It must last as long as the host runs.
  SharedStore(std::shared_ptr<Store> store, Host& host, World& world, StartCoordinator start);

 private:
  class Connection;

  void start_next();
  /// Watches for one standby, until it has taken over or the cut has healed.
  void stand_by(LeadWatch watch, int leader, double until_s);

  std::shared_ptr<Store> store_;
  Host& host_;
  World& world_;
  StartCoordinator start_;
  int leader_ = 0;  ///< Coordinators count from 1.
  std::int64_t beat_ = 0;
  std::vector<double> cut_until_s_;  ///< For each coordinator.
};

}  // namespace flotilla
