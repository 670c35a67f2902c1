#pragma once

#include <optional>

#include "messages/fleet.pb.h"

namespace flotilla {

/// The newest order that a boat has accepted, with its task and its lease. Times are on the boat's
/// monotonic clock.
class CurrentOrder {
 public:
  struct Change {
    bool renewed = false;  ///< The order was accepted whole, with its lease.
    bool new_task = false;
    bool needs_step = false;  ///< The boat may now have something else to do.
  };

  /// Until its first order, a boat counts as if its lease had ended at the first call.
  void start(double now_s) { lease_ends_s_ = lease_ends_s_.value_or(now_s); }
  [[nodiscard]] bool is_older_than(const pb::Order& order) const;
  /// Takes what it may of an order that is newer.
  Change accept(const pb::Order& order, double now_s);

  const pb::Order* operator->() const { return &order_; }
  [[nodiscard]] double lease_ends_s() const { return *lease_ends_s_; }

 private:
  pb::Order order_;
  std::optional<double> lease_ends_s_;
};

}  // namespace flotilla
