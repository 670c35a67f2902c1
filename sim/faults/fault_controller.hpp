#pragma once

#include <memory>
#include <set>
#include <string>

#include "actors/coordinator/extension.hpp"
#include "sim/faults/simulated_link.hpp"

namespace flotilla {

/// The address of whatever runs users' own boat programs beside the coordinator.
inline constexpr const char* kBoatPrograms = "coordinator/programs";

/// Fails, with the reason, unless that kind of fault has any effect on that boat.
Result<> check_applies(pb::Fault::Kind kind, const pb::Member& member,
                       const std::set<std::string>& programs);

/// The coordinator's end of the simulator. It passes an operator's faults on to wherever they act,
/// heals them, carries out scheduled drops, and logs the start and the end of every fault.
class FaultController final : public CoordinatorExtension {
 public:
  /// Past this many faults, more are refused.
  static constexpr int kMaxFaults = 40'000;

  /// Unless `coordinator_is_simulated`, a fault that aims at the coordinator itself is refused.
  /// `programs` names the boats that run at `kBoatPrograms`.
  FaultController(const pb::Mission& mission, bool coordinator_is_simulated,
                  std::set<std::string> programs = {});

  [[nodiscard]] std::shared_ptr<const LinkConditions> link_conditions() const { return link_; }

  void wake(const CoordinatorParts& parts, double now_s) const override;
  Result<CommandOutcome> execute(const pb::Command& command, const CoordinatorParts& parts,
                                 double now_s, Effects& effects) const override;
  void describe(const MissionRecord& record, pb::Status& status) const override;

 private:
  void drop_as_scheduled(const CoordinatorParts& parts, double now_s) const;
  void log_starts_and_ends(const CoordinatorParts& parts, double now_s) const;
  void publish_link_faults(const MissionRecord& record) const;

  Result<CommandOutcome> inject(pb::Fault fault, const CoordinatorParts& parts, double now_s,
                                Effects& effects) const;
  [[nodiscard]] Result<CommandOutcome> strike_coordinator(const pb::Fault& fault,
                                                          const Roster& roster) const;
  /// Returns the faults as they are to be logged.
  Result<std::vector<pb::Fault>> strike_boats(const pb::Fault& fault, const CoordinatorParts& parts,
                                              Effects& effects) const;
  /// Sends the envelope to wherever that boat's own faults act.
  void send_to(const Member& member, pb::Envelope message, Effects& effects) const;
  Result<CommandOutcome> heal(const pb::Command& command, const CoordinatorParts& parts,
                              double now_s, Effects& effects) const;

  std::vector<pb::Fault> scheduled_;
  bool coordinator_is_simulated_;
  std::set<std::string> hosted_;  ///< In this process, so their addresses reach them unheard.
  std::set<std::string> programs_;
  std::shared_ptr<LinkConditions> link_ = std::make_shared<LinkConditions>();
  mutable std::uint64_t published_epoch_ = 0;
};

}  // namespace flotilla
