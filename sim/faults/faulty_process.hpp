#pragma once

#include <functional>
#include <map>
#include <memory>

#include "actors/runtime/host.hpp"
#include "sim/faults/fault_injector.hpp"

namespace flotilla {

/// Lets a test watch a machine, or swap it for a double. It is applied at each restart.
using MachineWrapper =
    std::function<std::unique_ptr<Machine>(const std::string& address, std::unique_ptr<Machine>)>;

struct ProcessTraits {
  bool is_sensor = false;  ///< It suffers the sensor's crashes and pauses as well as its boat's.
  double latency_s = 0;  ///< Added to each message that comes in, to stand for time spent working.
  std::function<void(pb::Fault::Kind)> on_crash = {};
  MachineWrapper wrap = {};
};

/// The same actor, but subject to process, clock and network faults, on either host.
ActorSpec with_faults(ActorSpec spec, std::shared_ptr<FaultInjector> injector,
                      ProcessTraits traits);

}  // namespace flotilla
