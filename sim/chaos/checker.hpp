#pragma once

#include <cmath>
#include <memory>
#include <optional>
#include <string>

#include "messages/mission/faults.hpp"
#include "messages/wire/wire.hpp"
#include "sim/chaos/violation.hpp"
#include "sim/virtual_mission.hpp"

namespace flotilla {

/// Judges one virtual mission from outside: by the messages that its actors take in and send out,
/// by true time, and by the simulator's hulls and disks. It never reads an actor's own state.
class Checker {
 public:
  Checker(const VirtualMission& mission, std::optional<Violation>& first)
      : mission_(mission), first_(first) {}
  virtual ~Checker() = default;

  virtual void received(const std::string& /*address*/, const Message& /*message*/) {}
  virtual void sent(const std::string& /*address*/, const Message& /*message*/) {}
  /// Whether the world must run on before this can be judged.
  [[nodiscard]] virtual bool undecided() const { return false; }
  virtual void ended(const pb::Record& /*record*/) {}

 protected:
  [[nodiscard]] const VirtualMission& mission() const { return mission_; }
  [[nodiscard]] const pb::Mission& settings() const { return mission_.world().scenario->mission; }
  [[nodiscard]] double now_s() const { return mission_.world().host.monotonic_s(); }

  /// Whether any fault of that party, at any time, meets the condition.
  template <class Condition>
  [[nodiscard]] bool has_fault(const std::string& target, const Condition& condition) const {
    return std::ranges::any_of(mission_.world().faults, [&](const pb::Fault& fault) {
      return aims_at(fault, target) && condition(fault);
    });
  }

  static constexpr double kDrift = 0.05;  ///< Of a clock, for which the guarantees hold.

  [[nodiscard]] bool clock_is_in_bounds(const std::string& target) const {
    return !has_fault(target, [](const pb::Fault& fault) {
      return fault.kind() == pb::Fault::CLOCK_DRIFT && std::abs(size_of(fault)) >= kDrift;
    });
  }

  /// Then the coordinator cannot know what it had stored, nor which leases it had given.
  [[nodiscard]] bool store_goes_back() const { return has_fault(kCoordinator, restores_store); }

  void fail(int guarantee, std::string what, std::optional<double> time_s = {}) {
    if (!first_) first_ = Violation{guarantee, time_s.value_or(now_s()), std::move(what)};
  }

 private:
  const VirtualMission& mission_;
  std::optional<Violation>& first_;
};

using CheckerPointer = std::unique_ptr<Checker>;

/// Guarantees 1 and 5: every sample is stored once, and nothing stored is forgotten.
CheckerPointer sample_checker(const VirtualMission& mission, std::optional<Violation>& first);
/// Guarantees 2 and 3: no stale order is obeyed, and no task has two holders.
CheckerPointer lease_checker(const VirtualMission& mission, std::optional<Violation>& first);
/// Guarantee 4, and what a boat owes beyond its bounds.
CheckerPointer safety_checker(const VirtualMission& mission, std::optional<Violation>& first);
/// Guarantee 8: boats keep apart.
CheckerPointer separation_checker(const VirtualMission& mission, std::optional<Violation>& first);
/// Guarantees 6 and 7: queues are bounded, and a stranger gets nothing.
CheckerPointer limits_checker(const VirtualMission& mission, std::optional<Violation>& first);

}  // namespace flotilla
