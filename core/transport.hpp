#pragma once

#include <functional>
#include <string>

namespace flotilla {

/// Who sent a packet, as far as the transport can vouch.
struct Sender {
  enum class Role {
    kTrusted,  ///< No keys are in use, so it is on this machine; or it is the server we chose.
    kBoat,
    kOperator,
  };
  std::string connection = {};  ///< What to answer to. Empty on a client, which has one server.
  Role role = Role::kTrusted;
  std::string key = {};  ///< The name of its key in the allow-list.
};

/// Carries whole packets. It may drop, duplicate, delay and reorder them, but never alters one.
class Transport {
 public:
  using Receiver = std::function<void(Sender sender, std::string bytes)>;

  virtual ~Transport() = default;

  /// Call once. The receiver may run on any thread, and must not block.
  virtual void listen(Receiver receiver) = 0;
  /// Never blocks: with its queue full, or nobody there, the packet is dropped.
  virtual void send(const std::string& connection, std::string bytes) = 0;
  /// After this the receiver is not called again.
  virtual void close() = 0;
};

}  // namespace flotilla
