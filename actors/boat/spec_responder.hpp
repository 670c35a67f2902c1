#pragma once

#include <string>

#include "actors/runtime/timing.hpp"
#include "messages/fleet.pb.h"
#include "messages/mission/scenario.hpp"

namespace flotilla {

/// Gives a boat's copy of the mission spec to its sensor drivers, and to a coordinator that is
/// recovering the mission.
class SpecResponder {
 public:
  explicit SpecResponder(const Scenario& scenario) : scenario_(scenario) {}

  pb::Envelope answer(const pb::Envelope& request, const MissionClock& clock, double now_s);

 private:
  const Scenario& scenario_;
  std::string packed_spec_;
};

}  // namespace flotilla
