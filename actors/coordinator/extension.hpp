#pragma once

#include <vector>

#include "actors/coordinator/fleet/roster.hpp"
#include "actors/coordinator/orders/spec_server.hpp"
#include "actors/coordinator/planning/retasker.hpp"

namespace flotilla {

/// The parts of a running coordinator that a command acts on.
struct CoordinatorParts {
  const Scenario& scenario;
  MissionRecord& record;
  Roster& roster;
  SpecServer& specs;
  Retasker& retasker;
};

/// What comes of a command that was carried out.
struct CommandOutcome {
  std::string note = {};                  ///< What the operator should know of it.
  std::vector<Message> after_reply = {};  ///< Held back, as they could keep the reply from leaving.
};

/// Duties and commands that a host adds to the coordinator. Its state belongs in the record, so
/// that it outlives a restart.
class CoordinatorExtension {
 public:
  virtual ~CoordinatorExtension() = default;

  /// Called at least once a heartbeat period.
  virtual void wake(const CoordinatorParts& parts, double now_s) const = 0;
  /// For each command that the coordinator does not know itself.
  virtual Result<CommandOutcome> execute(const pb::Command& command, const CoordinatorParts& parts,
                                         double now_s, Effects& effects) const = 0;
  /// Adds its part to the status.
  virtual void describe(const MissionRecord& record, pb::Status& status) const = 0;
};

}  // namespace flotilla
