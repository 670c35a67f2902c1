#pragma once

#include <functional>
#include <map>
#include <optional>

#include "actors/runtime/machine.hpp"
#include "core/rng.hpp"

namespace flotilla {

/// Messages on their way over a link that loses, repeats, delays and reorders them.
class FaultyChannel {
 public:
  /// Like a socket's buffer: past it, a paused or slow link drops what comes.
  static constexpr std::size_t kMaxHeldMessages = 50'000;

  /// The strength of the active fault of a kind, or zero.
  using Sizes = std::function<double(pb::Fault::Kind)>;

  /// `one_way` is the kind of partition that cuts only this direction.
  FaultyChannel(pb::Fault::Kind one_way, Rng rng) : one_way_(one_way), rng_(rng) {}

  /// Without faults it would arrive at `due_s`. Only boat traffic is struck.
  void send(Message message, double due_s, double time_scale, const Sizes& size);
  /// Queues it untouched.
  void hold(Message message, double due_s);
  /// The next that has arrived, if any.
  std::optional<Message> receive(double now_s);
  void clear() { queue_.clear(); }

  [[nodiscard]] double next_due_s() const {
    return queue_.empty() ? kNever : queue_.begin()->first;
  }

 private:
  pb::Fault::Kind one_way_;
  Rng rng_;
  std::multimap<double, Message> queue_;
};

/// Its size, or 1 if it has none.
double strength_of(const pb::Fault& fault);

/// Whether it goes between a boat at work and the coordinator.
inline bool is_boat_traffic(const pb::Envelope& envelope) {
  return envelope.has_heartbeat() || envelope.has_order() || envelope.has_team_readings();
}

}  // namespace flotilla
