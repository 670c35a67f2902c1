#include "sim/faults/fault_controller.hpp"

#include <algorithm>

#include "messages/mission/faults.hpp"
#include "messages/mission/fleet_boats.hpp"
#include "messages/wire/wire.hpp"
#include "sim/faults/schedule.hpp"

namespace flotilla {
namespace {

using Scope = FaultKind::Scope;

/// Whether the boat's own process acts it out, and so must be told of it.
bool is_on_board(pb::Fault::Kind kind) {
  const Scope scope = fault_kind(kind).scope;
  return scope == Scope::kProcess || scope == Scope::kInside;
}

pb::Envelope fault_message(const pb::Fault& fault, const std::string& to) {
  pb::Envelope message = envelope(kCoordinator, to);
  *message.mutable_fault() = fault;
  return message;
}

pb::Envelope heal_message(const pb::Heal& heal, const std::string& to) {
  pb::Envelope message = envelope(kCoordinator, to);
  *message.mutable_heal() = heal;
  return message;
}

Result<std::vector<std::string>> boats_matching(const std::string& targets, const Roster& roster) {
  std::vector<std::string> names;
  for (const auto& [name, member] : roster.members()) {
    if (matches(targets, name)) names.push_back(name);
  }
  if (targets.empty() && names.empty()) return invalid("no boat has joined");
  const std::optional<std::string> unknown = first_unmatched(targets, names);
  if (!unknown) return names;
  if (unknown->find_first_of("*?[") == std::string::npos) FLOTILLA_TRY(roster.lookup(*unknown));
  return invalid("no boat's name matches '{}'", *unknown);
}

Result<> add_boat(const pb::Fault& join, const CoordinatorParts& parts, Effects& effects) {
  if (parts.record.is_ending()) return invalid("the mission is finishing, and takes no new boats");
  if (parts.roster.find(join.target()) != nullptr)
    return invalid("another boat is already named '{}'", join.target());
  effects.send(fault_message(join, kBoatLauncher));
  effects.messages.back().payload = std::make_shared<LaunchSlot>(
      LaunchSlot{parts.specs.take_launch_slots(1), parts.record.clock().scale});
  return {};
}

}  // namespace

FaultController::FaultController(const pb::Mission& mission, bool coordinator_is_simulated,
                                 std::set<std::string> programs)
    : scheduled_(scheduled_faults(mission)),
      coordinator_is_simulated_(coordinator_is_simulated),
      programs_(std::move(programs)) {
  for (const pb::BoatSettings& boat : hosted_boats(mission)) hosted_.insert(boat.name());
}

void FaultController::wake(const CoordinatorParts& parts, double now_s) const {
  drop_as_scheduled(parts, now_s);
  log_starts_and_ends(parts, now_s);
  link_->clock = parts.record.clock();
  if (std::exchange(published_epoch_, parts.record.epoch()) != published_epoch_)
    publish_link_faults(parts.record);
}

void FaultController::describe(const MissionRecord& record, pb::Status& status) const {
  for (const pb::Fault& fault : record.state().faults()) {
    if (is_active(fault, status.time_s())) *status.add_faults() = fault;
  }
}

void FaultController::drop_as_scheduled(const CoordinatorParts& parts, double now_s) const {
  const double mission_s = parts.record.clock().at(now_s);
  const double done_s = parts.record.state().schedule_done_s();
  for (const pb::Fault& fault : scheduled_) {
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
void FaultController::log_starts_and_ends(const CoordinatorParts& parts, double now_s) const {
  const double time_s = parts.record.clock().at(now_s);
  if (!has_fault_news(scheduled_, time_s, parts.record.state())) return;
  for (pb::Event& event : advance_faults(scheduled_, time_s, parts.record.change_state()))
    parts.record.log(std::move(event));
}

void FaultController::publish_link_faults(const MissionRecord& record) const {
  link_->by_target.clear();
  const auto add = [&](const pb::Fault& fault) {
    if (fault_kind(fault.kind()).scope == Scope::kLink)
      link_->by_target[fault.target()].push_back(fault);
  };
  std::ranges::for_each(record.state().faults(), add);
  for (const pb::Fault& fault : scheduled_) {
    if (fault.at_s() > record.state().faults_logged_s()) add(fault);
  }
  ++link_->version;
}

Result<CommandOutcome> FaultController::execute(const pb::Command& command,
                                                const CoordinatorParts& parts, double now_s,
                                                Effects& effects) const {
  log_starts_and_ends(parts, now_s);
  Result<CommandOutcome> outcome = command.verb() == pb::Command::HEAL
                                       ? heal(command, parts, now_s, effects)
                                       : inject(command.fault(), parts, now_s, effects);
  publish_link_faults(parts.record);
  return outcome;
}

Result<CommandOutcome> FaultController::inject(pb::Fault fault, const CoordinatorParts& parts,
                                               double now_s, Effects& effects) const {
  fault.set_at_s(parts.record.clock().at(now_s));
  if (fault.kind() == pb::Fault::JOIN && fault.target().empty())
    fault.set_target(fmt::format("added-{}", parts.specs.take_launch_slots(0) + 1));
  FLOTILLA_TRY(check_fault(fault, parts.scenario.water()));
  if (!fault_kind(fault.kind()).is_live())
    return invalid("{} exists only in virtual time", fault_name(fault.kind()));
  if (parts.record.state().faults_size() >= kMaxFaults)
    return invalid("the mission has had its limit of {} faults", kMaxFaults);

  CommandOutcome outcome;
  std::vector<pb::Fault> struck = {fault};
  if (fault.kind() == pb::Fault::JOIN) {
    FLOTILLA_TRY(add_boat(fault, parts, effects));
  } else if (fault.target() == kCoordinator) {
    outcome = FLOTILLA_TRY(strike_coordinator(fault, parts.roster));
  } else {
    struck = FLOTILLA_TRY(strike_boats(fault, parts, effects));
    if (struck.size() > 1) outcome.note = fmt::format("Done, to {} boats.", struck.size());
  }
  for (const pb::Fault& each : struck) {
    if (each.kind() == pb::Fault::DROP) {
      parts.roster.set_directive(*parts.roster.find(each.target()), pb::Member::DROPPED, now_s,
                                 "by the operator");
      continue;
    }
    parts.record.log(start_event(each, FaultOrigin::kOperator));
    *parts.record.change_state().add_faults() = each;
  }
  return outcome;
}

Result<CommandOutcome> FaultController::strike_coordinator(const pb::Fault& fault,
                                                           const Roster& roster) const {
  if (roster.has_real_boat()) return invalid("real boats depend on this coordinator");
  if (!coordinator_is_simulated_)
    return invalid(
        "this coordinator is set up for real boats; start `serve` with --simulate to strike it");
  return CommandOutcome{.after_reply = {{fault_message(fault, kCoordinator)}}};
}

Result<std::vector<pb::Fault>> FaultController::strike_boats(const pb::Fault& fault,
                                                             const CoordinatorParts& parts,
                                                             Effects& effects) const {
  const Roster& roster = parts.roster;
  std::vector<std::string> names = FLOTILLA_TRY(boats_matching(fault.target(), roster));
  // With no target it is for the simulated fleet. A real boat that is named is a mistake.
  if (fault.target().empty() && fault.kind() != pb::Fault::DROP)
    std::erase_if(names,
                  [&](const std::string& name) { return roster.find(name)->report().real(); });
  std::vector<pb::Fault> faults = fault_for_each(fault, names, parts.scenario.mission.seed());
  if (faults.empty()) return invalid("it would strike no boat");
  for (const pb::Fault& each : faults) {
    const Member& member = *roster.find(each.target());
    FLOTILLA_TRY(check_applies(each.kind(), member.record, programs_));
    if (!member.peer && each.kind() != pb::Fault::DROP)
      return invalid("'{}' has not been heard since the coordinator started", member.name());
  }
  for (const pb::Fault& each : faults) {
    if (is_on_board(each.kind()))
      send_to(*roster.find(each.target()), fault_message(each, each.target()), effects);
  }
  return faults;
}

Result<> check_applies(pb::Fault::Kind kind, const pb::Member& member,
                       const std::set<std::string>& programs) {
  const Scope scope = fault_kind(kind).scope;
  const pb::Report& report = member.report();
  if (scope == Scope::kFleet) return {};
  if (report.real())
    return invalid("'{}' is a real boat; faults are only for simulated ones", member.name());
  if (!report.simulated())
    return invalid("'{}' has not said that it is simulated, so it is never struck", member.name());
  if (scope == Scope::kLink || (scope == Scope::kProcess && programs.contains(member.name())))
    return {};
  if (!report.native()) {
    return invalid("{} cannot be applied to '{}', which is not one of Flotilla's own boats{}",
                   fault_name(kind), member.name(),
                   scope == Scope::kProcess ? "; let `serve --boat-program` start it" : "");
  }
  return {};
}

void FaultController::send_to(const Member& member, pb::Envelope message, Effects& effects) const {
  if (programs_.contains(member.name())) {
    message.set_from(member.name());
    message.set_to(kBoatPrograms);
    effects.send(std::move(message));
  } else if (member.report().native()) {
    effects.send(std::move(message), member.peer.value_or(Peer{}));
  }
}

Result<CommandOutcome> FaultController::heal(const pb::Command& command,
                                             const CoordinatorParts& parts, double now_s,
                                             Effects& effects) const {
  const std::string& targets = command.boat();
  const double time_s = parts.record.clock().at(now_s);
  const auto is_healed = [&](const std::string& name) {
    return targets.empty() || matches(targets, name);
  };
  std::vector<std::string> names = {kCoordinator};
  for (const auto& [name, member] : parts.roster.members()) names.push_back(name);

  constexpr double kInstantS = 1e-6;  // So that its end is not found, and logged, again.
  google::protobuf::RepeatedPtrField<pb::Fault> faults;
  std::vector<pb::Fault> ended;
  std::vector<pb::Event> ends;
  const auto add = [&](pb::Fault fault, bool ends_now) {
    if (ends_now) {
      ended.push_back(fault);
      ends.emplace_back(end_event(fault)).set_time_s(time_s);
      ends.back().mutable_reason()->insert(0, "healed: ");
      fault.set_for_s(std::max(time_s - fault.at_s() - kInstantS, 0.0));
    }
    *faults.Add() = std::move(fault);
  };
  for (const pb::Fault& fault : parts.record.state().faults()) {
    const bool is_whole = targets.empty() || targets == fault.target() ||
                          parts.roster.find(fault.target()) != nullptr;
    const bool may_end = is_ended_by(command.heal(), fault, time_s);
    if (!may_end || is_whole) {
      add(fault, may_end && (targets == fault.target() || is_healed(fault.target())));
      continue;
    }
    // A fault on many boats goes on for those that are not healed.
    const std::vector<pb::Fault> each = fault_for_each(fault, names, 0);
    if (std::ranges::none_of(each, is_healed, &pb::Fault::target))
      add(fault, false);
    else
      for (const pb::Fault& one : each) add(one, is_healed(one.target()));
  }
  if (ends.empty()) {
    return invalid("no {}fault is active{}", command.heal().has_kind() ? "such " : "",
                   targets.empty() ? "" : " on '" + targets + "'");
  }

  for (const pb::Fault& fault : ended) {
    if (!is_on_board(fault.kind())) continue;
    for (const auto& [name, member] : parts.roster.members()) {
      if (aims_at(fault, name) && !member.peer && !hosted_.contains(name) &&
          !programs_.contains(name) && member.report().native())
        return invalid(
            "'{}' has not been heard since the coordinator started; restart its process instead",
            name);
    }
  }

  pb::MissionState& state = parts.record.change_state();
  state.mutable_faults()->Swap(&faults);
  state.set_faults_logged_s(std::max(time_s, state.faults_logged_s()));
  for (const pb::Event& event : ends) parts.record.log(event);
  for (const auto& [name, member] : parts.roster.members()) {
    if (is_healed(name)) send_to(member, heal_message(command.heal(), name), effects);
  }
  if (coordinator_is_simulated_ && is_healed(kCoordinator))
    effects.send(heal_message(command.heal(), kCoordinator));
  return CommandOutcome{fmt::format("Faults healed: {}.", ends.size())};
}

}  // namespace flotilla
