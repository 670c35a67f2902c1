#pragma once

#include <map>

#include "actors/coordinator/fleet/roster.hpp"
#include "actors/coordinator/orders/latency_log.hpp"
#include "actors/coordinator/orders/traffic_relay.hpp"

namespace flotilla {

/// Numbers, writes and sends the orders.
class OrderSender {
 public:
  OrderSender(const Scenario& scenario, MissionRecord& record, Roster& roster, double now_s);

  /// Call with each heartbeat that was taken.
  void note_heartbeat(const Member& member, const pb::Heartbeat& heartbeat, double now_s);
  /// The state that the boat should be in, if it can be reached.
  void send(const Member& member, double now_s, Effects& effects);

  /// As boats see it. It never goes back, even if the store does.
  [[nodiscard]] std::uint64_t epoch() const {
    return record_.epoch() + record_.state().epoch_offset();
  }
  /// From a boat's asking to its new order.
  [[nodiscard]] const LatencyLog& decision_latency() const { return decision_latency_; }

 private:
  void add_lease(const Member& member, double now_s, pb::Order& order);
  /// Whether a slow radio has room now for that much more than the usual.
  bool take_airtime(const Member& member, std::size_t bytes, double now_s);

  const Scenario& scenario_;
  MissionRecord& record_;
  Roster& roster_;
  TrafficRelay traffic_;
  double started_s_;
  std::uint64_t serial_ = 0;
  LatencyLog decision_latency_;
  double radio_free_s_ = 0;
  /// Each member's latest large order: its revision, and when it should have arrived.
  std::map<const Member*, std::pair<std::uint64_t, double>> on_the_air_;
};

}  // namespace flotilla
