#include "actors/coordinator/coordinator.hpp"

#include "messages/faults.hpp"
#include "messages/wire.hpp"

namespace flotilla {
namespace {

/// Mission time goes on while the coordinator is down, as the boats do. A fast world keeps its
/// pace only while boats may still be sampling, so a night's break does not add months.
MissionClock resumed_clock(const pb::MissionState& state, const CoordinatorSetup& setup) {
  const double down_s = state.has_utc_s() ? std::max(setup.clock->utc_s() - state.utc_s(), 0.0) : 0;
  const double scaled_s = std::min(down_s, state.longest_lease_s());
  return {setup.clock->monotonic_s(), state.time_s() + down_s + scaled_s * (setup.time_scale - 1),
          setup.time_scale};
}

}  // namespace

Result<std::unique_ptr<Machine>> Coordinator::resume(CoordinatorSetup setup) {
  const pb::Record stored = FLOTILLA_TRY(setup.store->resume());
  return std::make_unique<Coordinator>(std::move(setup), stored);
}

Coordinator::Coordinator(CoordinatorSetup setup, const pb::Record& stored)
    : setup_(std::move(setup)),
      ledger_(stored, *setup_.clock, resumed_clock(stored.state(), setup_), setup_.on_event),
      roster_(*setup_.scenario, ledger_, ledger_.clock.anchor_s),
      dispatcher_(*setup_.scenario, ledger_) {
  for (const pb::StoredEntry& entry : stored.entries()) {
    if (entry.entry().has_sample()) dispatcher_.add_sample(entry);
  }
  ledger_.log(ledger_.clock.anchor_s, pb::Event::STARTED, "",
              fmt::format("the coordinator began epoch {} with {} samples", ledger_.epoch,
                          dispatcher_.samples()));
}

void Coordinator::wake(double now_s, Effects& effects) {
  const double period_s = roster_.timing().heartbeat_s;
  const double next_loss_s = roster_.check_leases(now_s);
  effects.wake_at(std::clamp(next_loss_s, now_s + period_s / 20, now_s + period_s));
  follow_schedule(now_s);
  check_end(now_s);
  dispatcher_.plan(now_s, effects);
  ledger_.commit(now_s, effects);
}

void Coordinator::receive(Message& message, double now_s, Effects& effects) {
  Result<> accepted;
  if (message.payload.has_value()) {
    take_payload(message.payload, now_s, effects);
  } else if (message.envelope.has_heartbeat()) {
    accepted = hear(message, now_s, effects);
  } else if (message.envelope.has_command()) {
    accepted = answer(message, now_s, effects);
  } else if (message.envelope.has_spec_request()) {
    brief(message, now_s, effects);
  }
  if (!accepted) effects.send(refusal(message.envelope, accepted.error().message), message.peer);
  dispatcher_.plan(now_s, effects);
  ledger_.commit(now_s, effects);
}

Result<> Coordinator::hear(const Message& heartbeat, double now_s, Effects& effects) {
  FLOTILLA_TRY(roster_.vet(heartbeat));
  Member* member = FLOTILLA_TRY(roster_.hear(heartbeat, now_s));
  if (member == nullptr) return {};

  const pb::Heartbeat& beat = heartbeat.envelope.heartbeat();
  for (const pb::Entry& entry : beat.entries()) {
    const pb::StoredEntry* taken = ledger_.take(member->name(), beat.journal(), entry);
    if (taken == nullptr) continue;
    if (entry.has_sample()) dispatcher_.add_sample(*taken);
    if (beat.last_index() > entry.index()) member->idle_since_s = now_s;  // More is to come.
  }
  dispatcher_.consider(*member, now_s);
  send_order(*member, now_s, effects);
  if (beat.has_team_readings()) pass_on(*member, beat.team_readings(), effects);
  heartbeat_latency_.add(heartbeat.queued_s);
  return {};
}

void Coordinator::pass_on(const Member& member, const pb::TeamReadings& readings,
                          Effects& effects) const {
  for (const std::string& name : member.record.task().track_level().team()) {
    const auto mate = ledger_.members.find(name);
    if (name == member.name() || mate == ledger_.members.end() || !mate->second.peer) continue;
    pb::Envelope message = envelope(member.name(), name);
    *message.mutable_team_readings() = readings;
    effects.send(std::move(message), *mate->second.peer);
  }
}

void Coordinator::send_order(Member& member, double now_s, Effects& effects) {
  if (!member.peer || member.record.presence() == pb::Member::LOST) return;
  roster_.review_release(member, now_s);
  pb::Envelope message = envelope(kCoordinator, member.name());
  pb::Order& order = *message.mutable_order();
  order.set_epoch(ledger_.epoch);
  order.set_serial(++serial_);
  order.set_incarnation(member.record.incarnation());
  order.set_heartbeat_sent_s(member.heartbeat_sent_s);
  order.set_stored_index(ledger_.progress(member.name(), member.journal).stored);
  if (member.stored_revision == member.record.revision()) {
    const Timing timing = roster_.timing();
    // The time scale, and so the lease, may have changed since the heartbeat that is echoed.
    order.set_lease_s(
        std::clamp(member.hand_on_s - member.heard_s - timing.margin_s(), 0.0, timing.lease_s));
    if (member.has_work()) member.work_ends_s = member.hand_on_s;
    order.set_revision(member.record.revision());
    if (member.report().revision() != order.revision())
      *order.mutable_task() = member.record.task();
    order.set_paused(ledger_.state().stage() == pb::HELD);
    order.set_released(member.record.presence() == pb::Member::RELEASED ||
                       ledger_.state().stage() == pb::FINISHED);
    order.set_mission_time_s(ledger_.clock.at(now_s));
    order.set_time_scale(ledger_.clock.scale);
    if (member.asked_s && order.task().kind_case() != pb::Task::KIND_NOT_SET) {
      decision_latency_.add(now_s - *std::exchange(member.asked_s, std::nullopt));
    }
  }
  effects.send(std::move(message), *member.peer);
}

void Coordinator::take_payload(std::any& payload, double now_s, Effects& effects) {
  if (auto* planned = std::any_cast<PlanDone>(&payload)) {
    if (planned->epoch != ledger_.epoch) return;
    if (planned->outcome) return dispatcher_.planned(std::move(*planned->outcome), now_s);
    ledger_.log(now_s, pb::Event::FAILED, "", planned->outcome.error().message);
    setup_.on_end(failed("the planner failed: {}", planned->outcome.error().message));
  } else if (const auto* committed = std::any_cast<CommitDone>(&payload)) {
    if (committed->epoch != ledger_.epoch) return;
    for (const std::string& name : ledger_.committed(committed->outcome, now_s)) {
      send_order(ledger_.members.at(name), now_s, effects);
    }
  }
}

void Coordinator::brief(const Message& request, double now_s, Effects& effects) {
  // A mission spec can be megabytes, so they go out at a bounded rate, and one that may still be on
  // its way is not repeated: orders would queue behind the copies. Askers try again.
  constexpr double kGapS = 0.02;
  constexpr double kSlowLinkBytesPerS = 1e4;
  constexpr std::size_t kRemembered = 1024;
  const pb::SpecRequest& wanted = request.envelope.spec_request();
  const std::string& connection = request.peer.sender.connection;
  auto asker = std::ranges::find(recently_briefed_, connection, &Briefed::connection);
  if (now_s < next_briefing_s_ || (asker != recently_briefed_.end() && now_s < asker->again_s))
    return;
  next_briefing_s_ = now_s + kGapS;
  if (asker == recently_briefed_.end()) {
    if (recently_briefed_.size() == kRemembered) recently_briefed_.pop_front();
    asker = recently_briefed_.insert(recently_briefed_.end(),
                                     {connection, take_launch_slots(wanted.boats())});
  }
  pb::Envelope message = envelope(kCoordinator, request.envelope.from());
  pb::MissionSpec& mission_spec = *message.mutable_mission_spec();
  mission_spec = to_mission_spec(*setup_.scenario, !wanted.real());
  asker->again_s =
      now_s + 1 + static_cast<double>(mission_spec.ByteSizeLong()) / kSlowLinkBytesPerS;
  mission_spec.set_first_launch_slot(asker->first_launch_slot);
  mission_spec.set_mission_time_s(ledger_.clock.at(now_s));
  mission_spec.set_time_scale(ledger_.clock.scale);
  effects.send(std::move(message), request.peer);
}

std::uint32_t Coordinator::take_launch_slots(std::uint32_t count) {
  const auto hosted = static_cast<std::uint32_t>(hosted_boats(setup_.scenario->mission).size());
  const std::uint32_t first = std::max(ledger_.state().launch_slots(), hosted);
  ledger_.change_state().set_launch_slots(first + count);
  return first;
}

void Coordinator::follow_schedule(double now_s) {
  const double mission_s = ledger_.clock.at(now_s);
  const double done_s = ledger_.state().schedule_done_s();
  for (const pb::Fault& fault : setup_.scenario->mission.faults()) {
    if (fault.kind() != pb::Fault::DROP || fault.at_s() <= done_s || fault.at_s() > mission_s)
      continue;
    for (auto& [name, member] : ledger_.members) {
      if (aims_at(fault, name))
        roster_.set_leave(member, pb::Member::DROPPED, now_s, "as scheduled");
    }
    ledger_.change_state().set_schedule_done_s(mission_s);
  }
}

void Coordinator::check_end(double now_s) {
  const pb::Stage stage = ledger_.state().stage();
  if (stage == pb::FINISHED) {
    finished_s_ = std::min(finished_s_, now_s);
    // It lingers, so that each boat hears that it is released.
    if (now_s >= finished_s_ + 4 * roster_.timing().heartbeat_s && ledger_.all_stored())
      setup_.on_end({});
    return;
  }
  const bool may_end = stage == pb::FINISHING ||
                       (setup_.until_home && !ledger_.members.empty() &&
                        ledger_.clock.at(now_s) >= last_arrival_s(setup_.scenario->mission));
  if (may_end && roster_.all_settled(now_s)) {
    set_stage(pb::FINISHED, now_s, "every boat is home, dropped or out of action");
  }
}

}  // namespace flotilla
