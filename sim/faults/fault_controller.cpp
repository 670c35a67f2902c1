#include "sim/faults/fault_controller.hpp"

#include "messages/faults.hpp"
#include "messages/wire.hpp"

namespace flotilla {
namespace {

Message fault_message(const pb::Fault& fault, const std::string& to, const Peer& peer = {}) {
  Message message{envelope(kCoordinator, to), peer};
  *message.envelope.mutable_fault() = fault;
  return message;
}

void drop_as_scheduled(const CoordinatorParts& parts, double now_s) {
  const double mission_s = parts.record.clock().at(now_s);
  const double done_s = parts.record.state().schedule_done_s();
  for (const pb::Fault& fault : parts.scenario.mission.faults()) {
    if (fault.kind() != pb::Fault::DROP || fault.at_s() <= done_s || fault.at_s() > mission_s)
      continue;
    for (const auto& [name, member] : parts.roster.members()) {
      if (aims_at(fault, name))
        parts.roster.set_directive(member, pb::Member::DROPPED, now_s, "as scheduled");
    }
    parts.record.change_state().set_schedule_done_s(mission_s);
  }
}

/// Each event bears the time at which it happened, even if the coordinator was down then.
void log_starts_and_ends(const CoordinatorParts& parts, double now_s) {
  const pb::MissionState& state = parts.record.state();
  const double mission_s = parts.record.clock().at(now_s);
  std::vector<pb::Event> events =
      scheduled_fault_events(parts.scenario.mission, state.faults_logged_s(), mission_s);
  const auto is_over = [&](const pb::Fault& fault) { return end_of(fault) <= mission_s; };
  for (const pb::Fault& fault : state.injected_faults()) {
    if (is_over(fault)) events.push_back(end_event(fault));
  }
  if (events.empty()) return;
  for (pb::Event& event : events) parts.record.log(std::move(event));
  pb::MissionState& changed = parts.record.change_state();
  changed.set_faults_logged_s(std::max(mission_s, changed.faults_logged_s()));
  auto& running = *changed.mutable_injected_faults();
  running.erase(std::remove_if(running.begin(), running.end(), is_over), running.end());
}

Result<CommandOutcome> add_boat(const pb::Fault& join, const CoordinatorParts& parts,
                                Effects& effects) {
  if (parts.record.is_ending()) return invalid("the mission is finishing, and takes no new boats");
  if (parts.roster.find(join.target()) != nullptr)
    return invalid("another boat is already named '{}'", join.target());
  effects.messages.push_back(fault_message(join, kBoatLauncher));
  effects.messages.back().payload = std::make_shared<LaunchSlot>(
      LaunchSlot{parts.specs.take_launch_slots(1), parts.record.clock().scale});
  return {};
}

Result<CommandOutcome> strike_boats(const pb::Fault& fault, const Roster& roster,
                                    Effects& effects) {
  if (!fault.target().empty() && FLOTILLA_TRY(roster.lookup(fault.target()))->report().real())
    return invalid("'{}' is a real boat; faults are only for simulated ones", fault.target());
  for (const auto& [name, member] : roster.members()) {
    if (aims_at(fault, name) && member.peer && !member.report().real())
      effects.messages.push_back(fault_message(fault, name, *member.peer));
  }
  return {};
}

}  // namespace

void FaultController::wake(const CoordinatorParts& parts, double now_s) const {
  drop_as_scheduled(parts, now_s);
  log_starts_and_ends(parts, now_s);
}

Result<CommandOutcome> FaultController::execute(const pb::Command& command,
                                                const CoordinatorParts& parts, double now_s,
                                                Effects& effects) const {
  pb::Fault fault = command.fault();
  fault.set_at_s(parts.record.clock().at(now_s));
  if (fault.kind() == pb::Fault::JOIN && fault.target().empty())
    fault.set_target(fmt::format("added-{}", parts.specs.take_launch_slots(0) + 1));
  FLOTILLA_TRY(check_fault(fault, parts.scenario.water()));
  if (fault.kind() == pb::Fault::INTRUDER)
    return invalid("an intruder exists only in virtual time");
  if (fault.has_for_s() && parts.record.state().injected_faults_size() >= kMaxRunningFaults)
    return invalid("{} faults are running, which is the limit", kMaxRunningFaults);
  if (fault.kind() == pb::Fault::DROP) {
    if (!fault.target().empty()) FLOTILLA_TRY(parts.roster.lookup(fault.target()));
    for (const auto& [name, member] : parts.roster.members()) {
      if (aims_at(fault, name))
        parts.roster.set_directive(member, pb::Member::DROPPED, now_s, "by the operator");
    }
    return {};
  }

  CommandOutcome outcome =
      FLOTILLA_TRY(fault.kind() == pb::Fault::JOIN  ? add_boat(fault, parts, effects)
                   : fault.target() == kCoordinator ? strike_coordinator(fault, parts.roster)
                                                    : strike_boats(fault, parts.roster, effects));
  parts.record.log(start_event(fault));
  if (fault.has_for_s()) *parts.record.change_state().add_injected_faults() = fault;
  return outcome;
}

Result<CommandOutcome> FaultController::strike_coordinator(const pb::Fault& fault,
                                                           const Roster& roster) const {
  if (roster.has_real_boat()) return invalid("real boats depend on this coordinator");
  if (!coordinator_is_simulated_)
    return invalid(
        "this coordinator is set up for real boats; start `serve` with --simulate to strike it");
  return CommandOutcome{.after_reply = {fault_message(fault, kCoordinator)}};
}

}  // namespace flotilla
