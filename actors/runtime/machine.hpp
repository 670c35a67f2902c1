#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "core/result.hpp"
#include "core/transport.hpp"
#include "messages/fleet.pb.h"

namespace flotilla {

inline constexpr double kNever = std::numeric_limits<double>::infinity();

/// Where a message came from, which is also the way back.
struct Peer {
  /// This process if the address is here, else the uplink.
  static constexpr int kUnspecified = -1;
  int link = kUnspecified;
  Sender sender = {};
};

struct StartPlan;
struct PlanDone;
struct StartCommit;
struct CommitDone;
struct LaunchSlot;

/// Work that passes between the actors of one process. The network cannot set it.
using Payload = std::variant<std::monostate, std::shared_ptr<StartPlan>, std::shared_ptr<PlanDone>,
                             std::shared_ptr<StartCommit>, std::shared_ptr<CommitDone>,
                             std::shared_ptr<LaunchSlot>>;

struct Message {
  pb::Envelope envelope;
  Peer peer = {};
  Payload payload = {};
  double queued_s = 0;  ///< How long it waited in the mailbox.

  [[nodiscard]] bool has_payload() const { return payload.index() != 0; }
  /// Null unless the payload is of that type.
  template <class T>
  [[nodiscard]] T* payload_as() const {
    const auto* held = std::get_if<std::shared_ptr<T>>(&payload);
    return held == nullptr ? nullptr : held->get();
  }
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
