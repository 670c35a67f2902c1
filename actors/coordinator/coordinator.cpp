#include "actors/coordinator/coordinator.hpp"

#include "actors/coordinator/admission.hpp"
#include "core/check.hpp"
#include "messages/convert.hpp"
#include "messages/wire.hpp"

namespace flotilla {
namespace {

/// Mission time goes on while the coordinator is down, as the boats do. A fast world keeps its
/// pace only while boats may still be sampling, so a night's break does not add months.
MissionClock resumed_clock(const pb::MissionState& state, const CoordinatorSetup& setup) {
  const double down_s = state.has_utc_s() ? std::max(setup.clock->utc_s() - state.utc_s(), 0.0) : 0;
  const double scaled_s = std::min(down_s, state.longest_lease_s());
  return {setup.clock->monotonic_s(), state.time_s() + down_s + scaled_s * (*setup.time_scale - 1),
          *setup.time_scale};
}

/// Its assigned state where that overrides the boat's own, and otherwise the phase that it reports.
pb::BoatState::Kind shown_state(const Member& member, pb::Stage stage) {
  const pb::BoatState::Kind assigned = member.assigned_state();
  if (assigned == pb::BoatState::DROPPED || assigned == pb::BoatState::LOST) return assigned;
  if (stage == pb::HELD && member.report().phase() == pb::Report::WAITING)
    return pb::BoatState::HELD;
  pb::BoatState::Kind reported{};
  FLOTILLA_CHECK(
      pb::BoatState::Kind_Parse(pb::Report::Phase_Name(member.report().phase()), &reported));
  return reported;
}

}  // namespace

Result<std::unique_ptr<Machine>> Coordinator::resume(CoordinatorSetup setup) {
  const pb::Record stored = FLOTILLA_TRY(setup.store->resume());
  return std::make_unique<Coordinator>(std::move(setup), stored);
}

Coordinator::Coordinator(CoordinatorSetup setup, const pb::Record& stored)
    : setup_(std::move(setup)),
      record_(stored, *setup_.clock, resumed_clock(stored.state(), setup_), setup_.on_event),
      roster_(*setup_.scenario, record_, stored, record_.clock().anchor_s),
      dispatcher_(*setup_.scenario, record_, roster_),
      specs_(*setup_.scenario, record_, setup_.reserved_launch_slots),
      commands_(parts(), setup_.extension.get(), [this](double now_s) { return status(now_s); }) {
  for (const pb::StoredEntry& entry : stored.entries()) {
    if (entry.entry().has_sample()) dispatcher_.add_sample(entry);
  }
  record_.log(pb::Event::STARTED, record_.clock().anchor_s,
              fmt::format("the coordinator began epoch {} with {} samples", record_.epoch(),
                          dispatcher_.samples()));
}

void Coordinator::wake(double now_s, Effects& effects) {
  const double period_s = roster_.timing().heartbeat_s;
  const double next_loss_s = roster_.expire_leases(now_s);
  effects.wake_at(std::clamp(next_loss_s, now_s + period_s / 20, now_s + period_s));
  if (setup_.extension) setup_.extension->wake(parts(), now_s);
  check_end(now_s);
  feed_workers(now_s, effects);
}

void Coordinator::receive(Message& message, double now_s, Effects& effects) {
  Result<> accepted;
  if (auto* plan = message.payload_as<PlanDone>()) {
    if (plan->epoch == record_.epoch()) handle_plan(*plan, now_s);
  } else if (const auto* commit = message.payload_as<CommitDone>()) {
    if (commit->epoch == record_.epoch()) handle_commit(*commit, now_s, effects);
  } else if (message.envelope.has_heartbeat()) {
    accepted = handle_heartbeat(message, now_s, effects);
  } else if (message.envelope.has_command()) {
    accepted = handle_command(message, now_s, effects);
  } else if (message.envelope.has_spec_request()) {
    handle_spec_request(message, now_s, effects);
  }
  if (!accepted) {
    effects.send(refusal(message.envelope, accepted.error().message), message.peer);
    if (setup_.on_warning)
      setup_.on_warning(
          fmt::format("refused '{:.64}': {}", message.envelope.from(), accepted.error().message));
  }
  feed_workers(now_s, effects);
}

void Coordinator::feed_workers(double now_s, Effects& effects) {
  dispatcher_.start_plan(now_s, effects);
  if (!record_.is_idle()) {
    record_.retry_commit(now_s, effects);
  } else if (record_.has_changes() || roster_.has_changes()) {
    record_.begin_commit(roster_.take_changes(), now_s, effects);
  }
}

Result<> Coordinator::handle_heartbeat(const Message& heartbeat, double now_s, Effects& effects) {
  // Boats cause nearly all events. Unheard, each causes one more at most, and keeps its journal.
  if (record_.is_backlogged()) return {};
  FLOTILLA_TRY(authorize(heartbeat, *setup_.scenario, roster_, record_, setup_.no_real_boats));
  const Member* member = FLOTILLA_TRY(roster_.handle_heartbeat(heartbeat, now_s));
  if (member == nullptr) return {};

  const pb::Heartbeat& beat = heartbeat.envelope.heartbeat();
  for (const pb::Entry& entry : beat.entries()) {
    const pb::StoredEntry* taken = record_.append_if_next(member->name(), beat.journal(), entry);
    if (taken == nullptr) continue;
    if (entry.has_sample()) dispatcher_.add_sample(*taken);
    if (beat.last_index() > entry.index()) roster_.note_delivering(*member, now_s);
  }
  dispatcher_.enqueue_if_asking(*member, now_s);
  send_order(*member, now_s, effects);
  if (beat.has_team_readings()) relay_to_team(*member, beat.team_readings(), effects);
  heartbeat_latency_.add(heartbeat.queued_s);
  return {};
}

Result<> Coordinator::handle_command(const Message& command, double now_s, Effects& effects) {
  const pb::Stage stage = record_.state().stage();
  FLOTILLA_TRY(commands_.handle(command, now_s, effects));
  *setup_.time_scale = record_.clock().scale;
  if (record_.state().stage() == stage) return {};
  for (const auto& [name, member] : roster_.members()) send_order(member, now_s, effects);
  return {};
}

void Coordinator::handle_spec_request(const Message& request, double now_s, Effects& effects) {
  // It is answered all the same: a real boat goes on to this mission under a new journal.
  const std::string& mission = request.envelope.spec_request().mission();
  if (!mission.empty() && mission != setup_.scenario->id && setup_.on_warning) {
    setup_.on_warning(
        fmt::format("boats with journals from mission {:.64} asked to join, and this is mission {}",
                    mission, setup_.scenario->id));
  }
  specs_.handle_request(request, now_s, effects);
}

void Coordinator::handle_plan(PlanDone& done, double now_s) {
  if (done.outcome) return dispatcher_.apply_plan(std::move(*done.outcome), now_s);
  record_.log(pb::Event::FAILED, now_s, done.outcome.error().message);
  setup_.on_end(failed("the planner failed: {}", done.outcome.error().message));
}

void Coordinator::handle_commit(const CommitDone& done, double now_s, Effects& effects) {
  if (const auto stored = record_.end_commit(done.outcome, now_s)) {
    std::set<std::string> with_news;  // A task to be given, or entries to be acknowledged.
    for (const pb::Member& member : stored->members()) {
      if (roster_.mark_stored(member)) with_news.insert(member.name());
    }
    for (const pb::StoredEntry& entry : stored->entries()) with_news.insert(entry.boat());
    for (const std::string& name : with_news)
      send_order(roster_.members().at(name), now_s, effects);
  }
  commands_.answer_waiting(now_s, effects);
}

void Coordinator::relay_to_team(const Member& member, const pb::TeamReadings& readings,
                                Effects& effects) const {
  for (const std::string& name : team_of(member.record.task()).boats) {
    const Member* mate = roster_.find(name);
    if (mate == nullptr || mate == &member || !mate->peer) continue;
    pb::Envelope message = envelope(member.name(), name);
    *message.mutable_team_readings() = readings;
    effects.send(std::move(message), *mate->peer);
  }
}

void Coordinator::send_order(const Member& member, double now_s, Effects& effects) {
  if (!member.peer || member.record.presence() == pb::Member::LOST) return;
  roster_.review_release(member, now_s);
  pb::Envelope message = envelope(kCoordinator, member.name());
  pb::Order& order = *message.mutable_order();
  order.set_epoch(record_.epoch());
  order.set_serial(++serial_);
  order.set_incarnation(member.record.incarnation());
  order.set_heartbeat_sent_s(member.heartbeat_sent_s);
  order.set_stored_index(record_.progress(member.name(), member.journal).stored);
  order.set_paused(record_.state().stage() == pb::HELD);  // A hold waits for no disk.
  if (member.stored_revision == member.record.revision()) {
    order.set_lease_s(roster_.grant_lease_s(member));
    order.set_revision(member.record.revision());
    if (member.report().revision() != order.revision())
      *order.mutable_task() = member.record.task();
    order.set_released(member.record.presence() == pb::Member::RELEASED ||
                       record_.state().stage() == pb::FINISHED);
    order.set_mission_time_s(record_.clock().at(now_s));
    order.set_time_scale(record_.clock().scale);
    if (order.task().kind_case() != pb::Task::KIND_NOT_SET) {
      if (const auto waited_s = roster_.end_wait(member, now_s)) decision_latency_.add(*waited_s);
    }
  }
  effects.send(std::move(message), *member.peer);
}

void Coordinator::check_end(double now_s) {
  constexpr double kLingerHeartbeats = 4;  // So that each boat hears that it is released.
  const pb::Stage stage = record_.state().stage();
  if (stage == pb::FINISHED) {
    finished_s_ = std::min(finished_s_, now_s);
    const bool all_stored = record_.is_idle() && !record_.has_changes() && !roster_.has_changes();
    if (all_stored && now_s >= finished_s_ + kLingerHeartbeats * roster_.timing().heartbeat_s)
      setup_.on_end({});
    return;
  }
  const bool may_end =
      stage == pb::FINISHING || (setup_.until_home && !roster_.members().empty() &&
                                 record_.clock().at(now_s) >= setup_.earliest_end_s);
  if (may_end && roster_.all_inactive(now_s))
    record_.set_stage(pb::FINISHED, now_s, "every boat is home, dropped or out of action");
}

pb::Status Coordinator::status(double now_s) const {
  pb::Status status;
  status.set_mission_id(setup_.scenario->id);
  status.set_stage(record_.state().stage());
  status.set_planner(setup_.scenario->mission.planner().name());
  status.set_time_s(record_.clock().at(now_s));
  status.set_time_scale(record_.clock().scale);
  status.set_epoch(record_.epoch());
  status.set_samples(dispatcher_.samples());
  *status.mutable_decision() = decision_latency_.summary();
  *status.mutable_heartbeat() = heartbeat_latency_.summary();
  status.set_entries_awaiting_disk(record_.pending_entries());
  status.set_boats_awaiting_plan(dispatcher_.waiting());
  status.set_losses(roster_.losses());
  status.set_storage_failure(fmt::format("{:.250}", record_.storage_failure()));
  for (const auto& [name, member] : roster_.members()) {
    pb::Status::Boat& boat = *status.add_boats();
    boat.set_name(name);
    boat.set_state(shown_state(member, status.stage()));
    *boat.mutable_report() = member.report();
    *boat.mutable_task() = member.record.task();
    boat.set_silent_s(now_s - member.heard_s);
    boat.set_samples(member.samples);
    boat.set_holds_water(member.holds_water(now_s));
  }
  return status;
}

}  // namespace flotilla
