#include "sim/faults/faulty_channel.hpp"

#include "messages/mission/faults.hpp"

namespace flotilla {

using pb::Fault;

double strength_of(const Fault& fault) {
  return fault_kind(fault.kind()).default_size == 0 ? 1 : size_of(fault);
}

void FaultyChannel::send(Message message, double due_s, double time_scale, const Sizes& size) {
  if (!is_boat_traffic(message.envelope)) return hold(std::move(message), due_s);
  if (size(Fault::PARTITION) > 0 || size(one_way_) > 0 || rng_.chance(size(Fault::LOSS))) return;
  const auto delay_s = [&] {
    return (size(Fault::DELAY) + rng_.uniform() * size(Fault::REORDER)) / time_scale;
  };
  if (rng_.chance(size(Fault::DUPLICATE))) hold(message, due_s + delay_s() + rng_.uniform());
  hold(std::move(message), due_s + delay_s());
}

void FaultyChannel::hold(Message message, double due_s) {
  if (queue_.size() < kMaxHeldMessages || message.has_payload())
    queue_.emplace(due_s, std::move(message));
}

std::optional<Message> FaultyChannel::receive(double now_s) {
  if (next_due_s() > now_s) return {};
  return std::move(queue_.extract(queue_.begin()).mapped());
}

}  // namespace flotilla
