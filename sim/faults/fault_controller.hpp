#pragma once

#include "actors/coordinator/extension.hpp"

namespace flotilla {

/// The coordinator's end of the simulator. It passes an operator's faults on to their targets,
/// carries out scheduled drops, and logs the start and the end of every fault.
class FaultController final : public CoordinatorExtension {
 public:
  /// Past this many live faults whose end is still to come, more are refused.
  static constexpr int kMaxRunningFaults = 10'000;

  /// Unless `coordinator_is_simulated`, a fault that aims at the coordinator itself is refused.
  explicit FaultController(bool coordinator_is_simulated)
      : coordinator_is_simulated_(coordinator_is_simulated) {}

  void wake(const CoordinatorParts& parts, double now_s) const override;
  Result<CommandOutcome> execute(const pb::Command& command, const CoordinatorParts& parts,
                                 double now_s, Effects& effects) const override;

 private:
  [[nodiscard]] Result<CommandOutcome> strike_coordinator(const pb::Fault& fault,
                                                          const Roster& roster) const;

  bool coordinator_is_simulated_;
};

}  // namespace flotilla
