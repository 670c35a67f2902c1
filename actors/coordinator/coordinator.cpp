#include "actors/coordinator/coordinator.hpp"

#include "actors/coordinator/fleet/absence.hpp"
#include "actors/coordinator/fleet/admission.hpp"
#include "messages/convert/convert.hpp"
#include "messages/wire/brief_heartbeat.hpp"
#include "messages/wire/wire.hpp"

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

/// A shared store refuses a coordinator that has been replaced, and trying again cannot help.
bool is_replaced(const Error& error, const Store& store) {
  return error.kind == Error::Kind::kInvalid && store.tenure_s();
}

/// Its assigned state where that overrides the boat's own, and otherwise the phase that it reports.
pb::BoatState::Kind shown_state(const Member& member, pb::Stage stage) {
  const pb::BoatState::Kind assigned = member.assigned_state();
  if (assigned == pb::BoatState::DROPPED || assigned == pb::BoatState::LOST) return assigned;
  if ((stage == pb::HELD || assigned == pb::BoatState::HELD) &&
      member.report().phase() == pb::Report::WAITING)
    return pb::BoatState::HELD;
  switch (member.report().phase()) {
    case pb::Report::WORKING:
      return pb::BoatState::WORKING;
    case pb::Report::RETURNING:
      return pb::BoatState::RETURNING;
    case pb::Report::HOME:
      return pb::BoatState::HOME;
    case pb::Report::STRANDED:
      return pb::BoatState::STRANDED;
    default:
      return pb::BoatState::WAITING;
  }
}

}  // namespace

Result<std::unique_ptr<Machine>> Coordinator::resume(CoordinatorSetup setup) {
  const Result<pb::Record> stored = setup.store->resume();
  if (stored) return std::make_unique<Coordinator>(std::move(setup), *stored);
  if (is_replaced(stored.error(), *setup.store)) setup.on_end(failed("{}", stored.error().message));
  return tl::unexpected(stored.error());
}

Coordinator::Coordinator(CoordinatorSetup setup, const pb::Record& stored)
    : setup_(std::move(setup)),
      record_(stored, *setup_.clock, resumed_clock(stored.state(), setup_), setup_.on_event),
      roster_(*setup_.scenario, record_, stored, record_.clock().anchor_s),
      retasker_(*setup_.scenario, record_, roster_),
      dispatcher_(*setup_.scenario, record_, roster_, retasker_),
      orders_(*setup_.scenario, record_, roster_, record_.clock().anchor_s),
      specs_(*setup_.scenario, record_, setup_.reserved_launch_slots),
      commands_(parts(), setup_.extension.get(), [this](double now_s) { return status(now_s); }) {
  // Nothing says how long the store took to start this epoch, so only a commit gives a tenure.
  if (const auto tenure_s = setup_.store->tenure_s()) record_.set_tenure(*tenure_s, -kNever);
  for (const pb::StoredEntry& entry : stored.entries()) {
    if (entry.entry().has_sample()) dispatcher_.add_sample(entry);
  }
  log_start(stored);
}

void Coordinator::log_start(const pb::Record& stored) {
  constexpr double kShortestDowntimeS = 1;
  std::string reason = fmt::format("the coordinator began epoch {} with {} samples",
                                   orders_.epoch(), dispatcher_.samples());
  const double from_s = stored.state().time_s();
  const double until_s = record_.clock().anchor_mission_s;
  if (!stored.events().empty() && until_s - from_s >= kShortestDowntimeS) {
    pb::MissionState::Downtime& downtime = *record_.change_state().add_downtimes();
    downtime.set_from_s(from_s);
    downtime.set_until_s(until_s);
    reason += fmt::format(", {:.0f} s after its last record", until_s - from_s);
  }
  record_.log(pb::Event::STARTED, record_.clock().anchor_s, reason);
}

void Coordinator::wake(double now_s, Effects& effects) {
  const double period_s = roster_.timing().step_s;
  // Boats are not heard without the lead, so their silence then says nothing of them.
  if (!record_.leads(now_s)) {
    effects.wake_at(now_s + period_s);
    return feed_workers(now_s, effects);
  }
  const double next_loss_s = roster_.expire_leases(now_s);
  effects.wake_at(std::clamp(next_loss_s, now_s + period_s / 20, now_s + period_s));
  retasker_.apply_scheduled(now_s);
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
  } else if (!record_.leads(now_s)) {
    // A standby may have taken over. Silence sends boats and operators to it.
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
  } else if (record_.has_changes() || roster_.has_changes() || now_s >= record_.renewal_due_s()) {
    record_.begin_commit(roster_.take_changes(), now_s, effects);
  } else {
    effects.wake_at(record_.renewal_due_s());
  }
}

bool Coordinator::expand_if_brief(Message& heartbeat) const {
  pb::Heartbeat& beat = *heartbeat.envelope.mutable_heartbeat();
  if (!is_brief(beat)) return true;
  const Member* member = roster_.find(heartbeat.envelope.from());
  if (member == nullptr || !member->peer || member->record.incarnation() != beat.incarnation())
    return false;
  expand(beat, setup_.scenario->id, member->journal, member->report());
  return true;
}

Result<> Coordinator::handle_heartbeat(Message& heartbeat, double now_s, Effects& effects) {
  const std::size_t bytes = heartbeat.envelope.ByteSizeLong();
  // Boats cause nearly all events. Unheard, each causes one more at most, and keeps its journal.
  if (record_.is_backlogged() || !expand_if_brief(heartbeat)) return {};
  FLOTILLA_TRY(authorize(heartbeat, *setup_.scenario, roster_, record_, setup_.no_real_boats));
  const Member* member = FLOTILLA_TRY(roster_.handle_heartbeat(heartbeat, now_s));
  if (member == nullptr) return {};

  const pb::Heartbeat& beat = heartbeat.envelope.heartbeat();
  roster_.count_bytes(*member, bytes, 0);
  orders_.note_heartbeat(*member, beat, now_s);
  if (beat.has_zones()) retasker_.adopt(*member, beat.zones(), now_s);
  bool awaits_commit = false;
  for (const pb::Entry& entry : beat.entries()) {
    const pb::StoredEntry* taken = record_.append_if_next(member->name(), beat.journal(), entry);
    if (taken == nullptr) continue;
    awaits_commit = record_.storage_failure().empty();
    if (entry.has_sample()) dispatcher_.add_sample(*taken);
    if (beat.last_index() > beat.entries().rbegin()->index())
      roster_.note_delivering(*member, now_s);
  }
  dispatcher_.enqueue_if_asking(*member, now_s);
  // An order follows each commit, and a slow radio has no room for two.
  if (!awaits_commit || !setup_.scenario->mission.radio().has_rate_bps())
    orders_.send(*member, now_s, effects);
  if (beat.has_team_readings()) relay_to_team(*member, beat.team_readings(), effects);
  heartbeat_latency_.add(heartbeat.queued_s, now_s);
  return {};
}

Result<> Coordinator::handle_command(const Message& command, double now_s, Effects& effects) {
  const auto urgent = [this] {
    return std::pair(record_.state().stage(), record_.state().zones().version());
  };
  const auto before = urgent();
  FLOTILLA_TRY(commands_.handle(command, now_s, effects));
  *setup_.time_scale = record_.clock().scale;
  if (const Member* held = roster_.find(command.envelope.command().change().boat()))
    orders_.send(*held, now_s, effects);
  if (urgent() == before) return {};
  for (const auto& [name, member] : roster_.members()) orders_.send(member, now_s, effects);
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
  if (!done.outcome && is_replaced(done.outcome.error(), *setup_.store))
    return setup_.on_end(failed("{}", done.outcome.error().message));
  const bool led = record_.leads(now_s);
  if (const auto stored = record_.end_commit(done.outcome, now_s)) {
    if (!led) effects.wake_at(now_s);
    std::set<std::string> with_news;  // A task to be given, or entries to be acknowledged.
    for (const pb::Member& member : stored->members()) {
      if (roster_.mark_stored(member)) with_news.insert(member.name());
    }
    for (const pb::StoredEntry& entry : stored->entries()) with_news.insert(entry.boat());
    for (const std::string& name : with_news)
      orders_.send(roster_.members().at(name), now_s, effects);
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

void Coordinator::check_end(double now_s) {
  constexpr double kLingerHeartbeats = 4;  // So that each boat hears that it is released.
  const pb::Stage stage = record_.state().stage();
  if (stage == pb::FINISHED) {
    finished_s_ = std::min(finished_s_, now_s);
    const bool all_stored = record_.is_idle() && !record_.has_changes() && !roster_.has_changes();
    if (all_stored && now_s >= finished_s_ + kLingerHeartbeats * roster_.timing().step_s)
      setup_.on_end({});
    return;
  }
  const bool may_end =
      stage == pb::FINISHING || (setup_.until_home && !roster_.members().empty() &&
                                 record_.clock().at(now_s) >= setup_.earliest_end_s &&
                                 !roster_.has_real_boat_out() && !may_lack_boats(now_s));
  if (!may_end || !roster_.all_inactive(now_s)) return;
  record_.set_stage(pb::FINISHED, now_s, "every boat is home, dropped or out of action");
  // One that is heard again before the coordinator exits must not wait for a task.
  for (const auto& [name, member] : roster_.members()) {
    if (member.record.presence() == pb::Member::LOST && !member.record.task().has_retire())
      roster_.revoke_task(member);
  }
  roster_.store_reports();
}

/// A store that has gone back may not know of a boat that is out of the radio's reach.
bool Coordinator::may_lack_boats(double now_s) const {
  return record_.state().epoch_offset() > 0 &&
         record_.clock().at(now_s) <
             started_mission_s_ + longest_sortie_s(setup_.scenario->mission);
}

pb::Status Coordinator::status(double now_s) const {
  pb::Status status;
  status.set_mission_id(setup_.scenario->id);
  status.set_stage(record_.state().stage());
  status.set_planner(retasker_.planner().name());
  status.set_time_s(record_.clock().at(now_s));
  status.set_time_scale(record_.clock().scale);
  status.set_epoch(orders_.epoch());
  status.set_samples(dispatcher_.samples());
  status.set_stops(dispatcher_.stops());
  *status.mutable_decision() = orders_.decision_latency().summary();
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
    boat.set_lacks_zones(member.report().zones_version() < record_.state().zones().version() &&
                         member.record.presence() != pb::Member::RELEASED);
    *boat.mutable_link() = member.record.link();
    if (!member.peer) boat.set_unheard(true);
    if (member.is_recalled()) boat.set_recalled(true);
    if (member.record.directive() == pb::Member::HELD) boat.set_held(true);
  }
  *status.mutable_zones() = record_.state().zones();
  if (setup_.extension) setup_.extension->describe(record_, status);
  return status;
}

}  // namespace flotilla
