#pragma once

#include <memory>
#include <shared_mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "actors/runtime/host.hpp"

namespace flotilla {

/// Delivers one process's messages: by mailbox to its own actors, and as bytes over its links.
/// Add the links first, and stop the host before this goes.
class MessageRouter {
 public:
  using Filter = bool (*)(const pb::Envelope&);

  explicit MessageRouter(Host& host) : host_(host) {}
  ~MessageRouter();

  void spawn(ActorSpec spec);
  void add_mailbox(const std::string& address, std::shared_ptr<Mailbox> mailbox);
  /// Others reach this process's actors through a listener, with the envelopes that it admits.
  void add_listener(std::shared_ptr<Transport> transport, Filter admits);
  /// The uplink takes messages for addresses that are not in this process.
  void add_uplink(std::shared_ptr<Transport> transport);

  void send(Message message);

 private:
  void receive(const Peer& peer, const std::string& bytes, Filter admits);
  std::shared_ptr<Mailbox> mailbox_of(const std::string& address);

  Host& host_;
  std::shared_mutex mutex_;
  std::unordered_map<std::string, std::shared_ptr<Mailbox>> mailboxes_;
  std::vector<std::shared_ptr<Transport>> links_;
  int uplink_ = Peer::kUnspecified;
};

}  // namespace flotilla
