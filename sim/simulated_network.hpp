#pragma once

#include <map>
#include <memory>

#include "actors/runtime/host.hpp"
#include "core/rng.hpp"

namespace flotilla {

/// Servers and their clients in virtual time, with a seeded delay on every packet.
/// Faults come on top of this, from each party's injector.
class SimulatedNetwork {
 public:
  SimulatedNetwork(Host& host, Rng rng);
  ~SimulatedNetwork();

  /// A new one. What a client sends goes to every server that listens.
  std::shared_ptr<Transport> server();
  /// Servers will see it as `identity`, whose connection must be unique.
  std::shared_ptr<Transport> client(const Sender& identity);

  /// The most packets that have been on their way at once.
  [[nodiscard]] int deepest_queue() const { return deepest_; }

 private:
  class Endpoint;

  Host& host_;
  Rng rng_;
  int in_flight_ = 0;
  int deepest_ = 0;
  std::multimap<std::string, std::shared_ptr<Endpoint>> endpoints_;  ///< A server's name is empty.
};

}  // namespace flotilla
