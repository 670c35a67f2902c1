#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "actors/runtime/host.hpp"
#include "actors/runtime/timing.hpp"
#include "messages/mission/scenario.hpp"

namespace flotilla {

/// The faults of the boats' links, as the fault controller last published them.
struct LinkConditions {
  std::map<std::string, std::vector<pb::Fault>> by_target;  ///< Those that are active or to come.
  std::uint64_t version = 0;
  MissionClock clock;  ///< The coordinator's.
};

/// Sees the boats' end of the link: all that they send, and only what reaches them.
class LinkObserver {
 public:
  virtual ~LinkObserver() = default;
  virtual void from_boat(const Message& message, double time_s) = 0;
  virtual void to_boat(const Message& message, double time_s) = 0;
};

struct LinkSetup {
  std::shared_ptr<const Scenario> scenario;
  std::shared_ptr<const LinkConditions> conditions;
  std::function<MissionClock()> true_clock = {};  ///< If the coordinator's may be wrong.
  std::atomic<std::uint64_t>* faults_felt = nullptr;
  std::shared_ptr<LinkObserver> observer = {};
};

/// The coordinator, behind the radio and the network faults of each boat that says it is simulated.
/// Acting at this end, they reach a boat whoever wrote it. Real boats' messages pass untouched.
ActorSpec with_simulated_link(ActorSpec coordinator, LinkSetup setup);

}  // namespace flotilla
