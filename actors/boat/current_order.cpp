#include "actors/boat/current_order.hpp"

#include <utility>

namespace flotilla {

bool CurrentOrder::is_older_than(const pb::Order& order) const {
  return std::pair(order_.epoch(), order_.serial()) < std::pair(order.epoch(), order.serial());
}

CurrentOrder::Change CurrentOrder::accept(const pb::Order& order, double now_s) {
  // Timed from our own heartbeat, so an order that sat in a queue arrives already expired.
  const double ends_s = order.heartbeat_sent_s() + order.lease_s();
  const bool new_task = order.revision() != order_.revision();
  if (ends_s <= now_s || order.heartbeat_sent_s() > now_s || (new_task && !order.has_task())) {
    // Stopping is always safe, so a hold needs no lease.
    if (!order.paused() || order_.paused()) return {};
    order_.set_epoch(order.epoch());
    order_.set_serial(order.serial());
    order_.set_paused(true);
    return {.needs_step = true};
  }

  const bool changed = new_task || order.paused() != order_.paused() ||
                       order.released() != order_.released() || now_s >= lease_ends_s_;
  pb::Task held = std::move(*order_.mutable_task());
  order_ = order;
  if (!new_task) *order_.mutable_task() = std::move(held);
  lease_ends_s_ = ends_s;
  return {true, new_task, changed};
}

}  // namespace flotilla
