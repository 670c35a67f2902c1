// The coordinator's answers to an operator.
#include "actors/coordinator/coordinator.hpp"
#include "core/options.hpp"
#include "messages/faults.hpp"
#include "messages/validate.hpp"
#include "messages/wire.hpp"

namespace flotilla {
namespace {

Result<Member*> find_member(Members& members, const std::string& name) {
  if (const auto found = members.find(name); found != members.end()) return &found->second;
  std::vector<std::string> names;
  for (const auto& named : members) names.push_back(named.first);
  return unknown_name("boat", name.substr(0, 64), names);
}

pb::BoatState::Kind state_of(const Member& member, pb::Stage stage) {
  if (member.record.directive() == pb::Member::DROPPED) return pb::BoatState::DROPPED;
  if (member.record.presence() == pb::Member::LOST) return pb::BoatState::LOST;
  if (stage == pb::HELD && member.report().phase() == pb::Report::WAITING)
    return pb::BoatState::HELD;
  pb::BoatState::Kind state{};
  pb::BoatState::Kind_Parse(pb::Report::Phase_Name(member.report().phase()), &state);
  return state;
}

}  // namespace

Result<> Coordinator::answer(const Message& command, double now_s, Effects& effects) {
  constexpr std::size_t kRepliesRemembered = 256;
  if (command.peer.sender.role == Sender::Role::kBoat) {
    return invalid("the key '{}' is a boat's, and cannot give operator commands",
                   command.peer.sender.key);
  }
  const pb::Command& asked = command.envelope.command();
  pb::Envelope message = envelope(kCoordinator, command.envelope.from());
  pb::Reply& reply = *message.mutable_reply();
  reply.set_id(asked.id());
  if (const auto earlier = std::ranges::find(recent_replies_, asked.id(), &pb::Reply::id);
      earlier != recent_replies_.end()) {
    reply = *earlier;
  } else if (asked.verb() != pb::Command::STATUS) {
    if (const Result<> obeyed = obey(asked, now_s, effects); !obeyed) {
      reply.set_error(fmt::format("{:.250}", obeyed.error().message));
    }
    if (recent_replies_.size() == kRepliesRemembered) recent_replies_.pop_front();
    recent_replies_.push_back(reply);
  }
  if (!reply.has_error()) *reply.mutable_status() = status(now_s);
  effects.send(std::move(message), command.peer);
  return {};
}

Result<> Coordinator::obey(const pb::Command& command, double now_s, Effects& effects) {
  const pb::Command::Verb verb = command.verb();
  if (verb == pb::Command::FAULT) return inject(command.fault(), now_s, effects);
  if (verb == pb::Command::TIME_SCALE) return set_time_scale(command.time_scale(), now_s);
  if (verb == pb::Command::DROP) {
    if (command.boat().empty()) return invalid("name the boat to drop");
    return set_leave(command.boat(), pb::Member::DROPPED, now_s);
  }
  if (ledger_.state().stage() >= pb::FINISHING) {
    return verb == pb::Command::FINISH ? Result<>{} : invalid("the mission is already finishing");
  }
  if (verb == pb::Command::RECALL) return set_leave(command.boat(), pb::Member::RECALLED, now_s);
  if (verb == pb::Command::RESUME) FLOTILLA_TRY(set_leave(command.boat(), pb::Member::NONE, now_s));
  if (verb == pb::Command::RESUME && !command.boat().empty()) return {};

  const pb::Stage stage = verb == pb::Command::HOLD     ? pb::HELD
                          : verb == pb::Command::RESUME ? pb::RUNNING
                                                        : pb::FINISHING;
  set_stage(stage, now_s, "by the operator");
  if (stage == pb::FINISHING) FLOTILLA_TRY(set_leave("", pb::Member::RECALLED, now_s));
  for (auto& [name, member] : ledger_.members) send_order(member, now_s, effects);
  return {};
}

Result<> Coordinator::set_leave(const std::string& boat, pb::Member::Directive leave,
                                double now_s) {
  if (!boat.empty()) {
    roster_.set_leave(*FLOTILLA_TRY(find_member(ledger_.members, boat)), leave, now_s,
                      "by the operator");
    return {};
  }
  for (auto& [name, member] : ledger_.members) {
    const bool gone = member.record.directive() == pb::Member::DROPPED ||
                      member.record.presence() == pb::Member::RELEASED;
    if (!gone) roster_.set_leave(member, leave, now_s, "by the operator");
  }
  return {};
}

Result<> Coordinator::inject(pb::Fault fault, double now_s, Effects& effects) {
  fault.set_at_s(ledger_.clock.at(now_s));
  if (fault.kind() == pb::Fault::JOIN && fault.target().empty()) {
    fault.set_target(fmt::format("added-{}", take_launch_slots(0) + 1));
  }
  FLOTILLA_TRY(check_fault(fault, setup_.scenario->water()));
  if (fault.kind() == pb::Fault::INTRUDER)
    return invalid("an intruder exists only in virtual time");
  const std::string& target = fault.target();
  const auto send = [&](const std::string& to, const Peer& peer) {
    pb::Envelope message = envelope(kCoordinator, to);
    *message.mutable_fault() = fault;
    effects.send(std::move(message), peer);
  };

  if (fault.kind() == pb::Fault::DROP) return set_leave(target, pb::Member::DROPPED, now_s);
  if (fault.kind() == pb::Fault::JOIN) {
    if (ledger_.members.contains(target))
      return invalid("another boat is already named '{}'", target);
    send(kBoatLauncher, {});
    effects.messages.back().payload = take_launch_slots(1);
  } else if (target == kCoordinator) {
    if (roster_.has_real_boat()) return invalid("real boats depend on this coordinator");
    send(kCoordinator, {});
  } else {
    if (!target.empty() && FLOTILLA_TRY(find_member(ledger_.members, target))->report().real()) {
      return invalid("'{}' is a real boat; faults are only for simulated ones", target);
    }
    for (const auto& [name, member] : ledger_.members) {
      if (aims_at(fault, name) && member.peer && !member.report().real()) send(name, *member.peer);
    }
  }
  ledger_.log(now_s, pb::Event::FAULT, target, describe(fault));
  return {};
}

Result<> Coordinator::set_time_scale(double time_scale, double now_s) {
  if (time_scale != 1 && roster_.has_real_boat()) {
    return invalid("the time scale must stay 1 while real boats are in the mission");
  }
  ledger_.clock = {now_s, ledger_.clock.at(now_s), time_scale};
  const Timing timing = roster_.timing();
  ledger_.change_state().set_longest_lease_s(
      std::max(ledger_.state().longest_lease_s(), timing.lease_s + timing.margin_s()));
  ledger_.log(now_s, pb::Event::TIME_SCALE, "",
              fmt::format("set to {} by the operator", time_scale));
  return {};
}

void Coordinator::set_stage(pb::Stage stage, double now_s, const std::string& reason) {
  if (stage == ledger_.state().stage()) return;
  ledger_.change_state().set_stage(stage);
  pb::Event::Kind kind{};
  pb::Event::Kind_Parse(pb::Stage_Name(stage), &kind);
  ledger_.log(now_s, kind, "", reason);
}

pb::Status Coordinator::status(double now_s) const {
  pb::Status status;
  status.set_mission_id(setup_.scenario->id);
  status.set_stage(ledger_.state().stage());
  status.set_planner(setup_.scenario->mission.planner().name());
  status.set_time_s(ledger_.clock.at(now_s));
  status.set_time_scale(ledger_.clock.scale);
  status.set_epoch(ledger_.epoch);
  status.set_samples(dispatcher_.samples());
  *status.mutable_decision() = decision_latency_.summary();
  *status.mutable_heartbeat() = heartbeat_latency_.summary();
  status.set_entries_awaiting_disk(ledger_.pending_entries());
  status.set_boats_awaiting_plan(dispatcher_.waiting());
  status.set_losses(roster_.losses());
  status.set_storage_failure(ledger_.storage_failure());
  for (const auto& [name, member] : ledger_.members) {
    pb::Status::Boat& boat = *status.add_boats();
    boat.set_name(name);
    boat.set_state(state_of(member, status.stage()));
    *boat.mutable_report() = member.report();
    *boat.mutable_task() = member.record.task();
    boat.set_silent_s(now_s - member.heard_s);
    boat.set_samples(member.samples);
    boat.set_holds_water(member.holds_water(now_s));
  }
  return status;
}

}  // namespace flotilla
