#pragma once

#include <algorithm>
#include <any>
#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "core/result.hpp"
#include "core/transport.hpp"
#include "messages/fleet.pb.h"

namespace flotilla {

inline constexpr double kNever = std::numeric_limits<double>::infinity();

/// Where a message came from, which is also the way back.
struct Peer {
  static constexpr int kUnspecified =
      -1;  ///< This process if the address is here, else the uplink.
  int link = kUnspecified;
  Sender sender = {};
};

struct Message {
  pb::Envelope envelope;
  Peer peer = {};
  /// Work passed between actors of one process, such as a snapshot. The network cannot set it.
  std::any payload = {};
  double queued_s = 0;  ///< How long it waited in the mailbox.
};

struct Effects {
  std::vector<Message> messages;
  double wake_s = kNever;

  void send(pb::Envelope envelope, const Peer& peer = {}) {
    messages.push_back({std::move(envelope), peer});
  }
  void wake_at(double monotonic_s) { wake_s = std::min(wake_s, monotonic_s); }
};

/// A plain state machine. Its actor carries events in and effects out, one event at a time.
/// Times are seconds on the host's monotonic clock.
class Machine {
 public:
  virtual ~Machine() = default;

  /// Called first, and then at the earliest time asked for since the last call.
  virtual void wake(double now_s, Effects& effects) = 0;
  virtual void receive(Message& message, double now_s, Effects& effects) = 0;
};

/// Called again for each restart, so the machine must find its state on disk.
using MachineFactory = std::function<Result<std::unique_ptr<Machine>>()>;

}  // namespace flotilla
