#pragma once

#include <string>

#include "core/mission/drift.hpp"
#include "messages/mission/scenario.hpp"

namespace flotilla {

/// What makes a way cost more range than its length.
struct SailingCosts {
  const Drift* forecast = nullptr;
  double speed_mps = 1;
  double queue_s = 0;  ///< How long it may have to keep station for its turn at the dock.
  double queue_m = 0;  ///< How far it may have to sail round the others in that queue.
  double keep_m = 0;   ///< From other boats, which may make it back out of narrows.
};

SailingCosts sailing_costs(const Scenario& scenario, const std::string& boat, double speed_mps);

}  // namespace flotilla
