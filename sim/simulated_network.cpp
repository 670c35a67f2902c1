#include "sim/simulated_network.hpp"

namespace flotilla {

class SimulatedNetwork::Endpoint final : public Transport {
 public:
  Endpoint(SimulatedNetwork& network, Sender identity)
      : network_(network), identity_(std::move(identity)) {}

  void listen(Receiver receiver) override { receiver_ = std::move(receiver); }
  void close() override { receiver_ = nullptr; }

  void send(const std::string& connection, std::string bytes) override {
    const auto [first, last] = network_.endpoints_.equal_range(connection);
    for (auto found = first; found != last; ++found) {
      if (found->second->receiver_) carry(bytes, *found->second);
    }
  }

 private:
  void carry(std::string bytes, const Endpoint& endpoint) const {
    network_.deepest_ = std::max(network_.deepest_, ++network_.in_flight_);
    network_.host_.after(network_.rng_.uniform(0.01, 0.05),
                         [this, to = &endpoint, bytes = std::move(bytes)]() mutable {
                           --network_.in_flight_;
                           if (to->receiver_) to->receiver_(identity_, std::move(bytes));
                         });
  }

  SimulatedNetwork& network_;
  Sender identity_;
  Receiver receiver_;
};

SimulatedNetwork::SimulatedNetwork(Host& host, Rng rng) : host_(host), rng_(rng) {}

SimulatedNetwork::~SimulatedNetwork() = default;

std::shared_ptr<Transport> SimulatedNetwork::server() { return client({}); }

std::shared_ptr<Transport> SimulatedNetwork::client(const Sender& identity) {
  return endpoints_.emplace(identity.connection, std::make_shared<Endpoint>(*this, identity))
      ->second;
}

}  // namespace flotilla
