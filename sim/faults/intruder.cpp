#include "sim/faults/intruder.hpp"

#include "messages/mission/faults.hpp"
#include "messages/wire/wire.hpp"

namespace flotilla {

void Intruder::wake(double now_s, Effects& effects) {
  constexpr double kPeriodS = 10;
  for (const pb::Fault& fault : scenario_.mission.faults()) {
    if (fault.kind() != pb::Fault::INTRUDER || now_s >= end_of(fault)) continue;
    effects.wake_at(now_s < fault.at_s() ? fault.at_s() : now_s + kPeriodS);
    if (now_s < fault.at_s()) continue;

    pb::Envelope command = envelope(kKey, kCoordinator);
    command.mutable_command()->set_verb(pb::Command::FINISH);
    effects.send(std::move(command));

    pb::Envelope forged =
        envelope(fault.target().empty() ? "boat-1" : fault.target(), kCoordinator);
    pb::Heartbeat& heartbeat = *forged.mutable_heartbeat();
    heartbeat.set_mission(scenario_.id);
    heartbeat.set_journal(kKey);
    pb::Entry& entry = *heartbeat.add_entries();
    entry.set_index(1);
    entry.mutable_sample()->add_values(0);
    effects.send(std::move(forged));
  }
}

}  // namespace flotilla
