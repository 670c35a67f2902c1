#pragma once

// Whether a boat's faults stay within the bounds of docs/guarantees.md.

#include <set>
#include <span>
#include <string>

#include "messages/mission/scenario.hpp"

namespace flotilla {

class FaultBounds {
 public:
  FaultBounds(const Scenario& scenario, std::span<const pb::Fault> faults)
      : scenario_(scenario), faults_(faults) {}

  /// Whether one of those kinds strikes it, and never heals.
  [[nodiscard]] bool lasts_for_good(const std::string& boat,
                                    const std::set<pb::Fault::Kind>& kinds) const;
  [[nodiscard]] bool is_running(const std::string& boat) const;
  /// It always has the power to hold its place.
  [[nodiscard]] bool can_hold_station(const std::string& boat) const;
  /// It has that, and its position error stays within the shore margin.
  [[nodiscard]] bool can_steer(const std::string& boat) const;
  /// It can hold its place, its fix never jumps, and others hear of it in time.
  [[nodiscard]] bool can_keep_apart(const std::string& boat) const;

 private:
  template <class Condition>
  [[nodiscard]] bool has_fault(const std::string& target, const Condition& condition) const;

  const Scenario& scenario_;
  std::span<const pb::Fault> faults_;
};

}  // namespace flotilla
