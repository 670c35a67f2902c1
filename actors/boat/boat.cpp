#include "actors/boat/boat.hpp"

#include <tuple>
#include <utility>

#include "core/check.hpp"
#include "messages/convert.hpp"
#include "messages/wire.hpp"

namespace flotilla {
namespace {

Odometer resumed_odometer(const Journal& journal) {
  const std::optional<pb::Entry>& last = journal.last_track_point();
  return last ? Odometer(last->track().travelled_m(), from_message(last->position()))
              : Odometer(0, {});
}

}  // namespace

Boat::Boat(BoatSetup setup, Journal journal)
    : setup_(std::move(setup)),
      journal_(std::move(journal)),
      workspace_(setup_.scenario->workspace_of(name())),
      home_(from_message(journal_.header().home())),
      clock_(setup_.clock),
      watch_(workspace_),
      range_(workspace_, setup_.scenario->mission.fleet(), setup_.full_range_m, home_),
      navigator_(workspace_, *setup_.vehicle),
      sensors_(name(), setup_.scenario->mission.parameters_size(), setup_.incarnation),
      runner_(name(), *setup_.scenario, navigator_, sensors_),
      track_(workspace_.margin_m() / 8),
      odometer_(resumed_odometer(journal_)) {
  for (const auto& [address, parameters] : setup_.sensors) sensors_.attach(address, parameters);
}

void Boat::wake(double now_s, Effects& effects) { step(now_s, effects); }

void Boat::receive(Message& message, double now_s, Effects& effects) {
  const pb::Envelope& received = message.envelope;
  if (received.has_order()) {
    if (handle_order(received.order(), now_s)) step(now_s, effects);
  } else if (received.has_read_reply()) {
    sensors_.receive(received.from(), received.read_reply());
    step(now_s, effects);
  } else if (received.has_team_readings()) {
    if (runner_.receive(received.from(), received.team_readings())) step(now_s, effects);
  } else if (received.has_sensor_hello()) {
    sensors_.attach(received.from(), received.sensor_hello().parameters(), message.peer);
  } else if (received.has_spec_request()) {
    pb::Envelope answer = envelope(name(), received.from());
    *answer.mutable_mission_spec() = to_mission_spec(*setup_.scenario);
    effects.send(std::move(answer), message.peer);
  } else if (received.has_refusal()) {
    handle_refusal(received.refusal());
  }
}

bool Boat::handle_order(const pb::Order& order, double now_s) {
  if (order.incarnation() != setup_.incarnation) return false;
  const std::size_t backlog = journal_.backlog();
  journal_.acknowledge(order.stored_index());
  const bool catching_up = journal_.backlog() < backlog && journal_.backlog() > 0;
  if (catching_up) heartbeat_due_s_ = now_s;
  if (std::tuple(order.epoch(), order.serial()) <= std::tuple(order_.epoch(), order_.serial()))
    return catching_up;

  // Timed from our own heartbeat, so an order that sat in a queue arrives already expired.
  const double ends_s = order.heartbeat_sent_s() + order.lease_s();
  const bool new_task = order.revision() != order_.revision();
  if (ends_s <= now_s || order.heartbeat_sent_s() > now_s || (new_task && !order.has_task())) {
    // Stopping is always safe, so a hold needs no lease.
    if (!order.paused() || order_.paused()) return catching_up;
    order_.set_epoch(order.epoch());
    order_.set_serial(order.serial());
    order_.set_paused(true);
    return true;
  }

  const bool changed = new_task || order.paused() != order_.paused() ||
                       order.released() != order_.released() || now_s >= lease_ends_s_;
  pb::Task held = std::move(*order_.mutable_task());
  order_ = order;
  if (!new_task) *order_.mutable_task() = std::move(held);
  lease_ends_s_ = ends_s;
  // An order tells the time as it was when sent, so a slow one must not set the clock back.
  if (order.time_scale() != clock_.scale || order.mission_time_s() > clock_.at(now_s) ||
      order.mission_time_s() < clock_.at(order.heartbeat_sent_s())) {
    clock_ = {now_s, order.mission_time_s(), order.time_scale()};
  }
  if (new_task) runner_.begin(order.revision(), order.task());
  return changed || catching_up;
}

void Boat::handle_refusal(const pb::Refusal& refusal) {
  if (refusal.has_incarnation() && refusal.incarnation() != setup_.incarnation) return;
  const std::string cause = fmt::format("boat '{}' was refused: {}", name(), refusal.reason());
  // Only a boat that is known to be home may exit. The refusal will be repeated there.
  const std::optional<Point> position = watch_.last_trusted();
  if (phase_of(state_) == pb::Report::HOME || (position && is_moored(*position)))
    return end(invalid("{}", cause));
  if (setup_.on_refusal) setup_.on_refusal(cause);
}

void Boat::step(double now_s, Effects& effects) {
  if (!lease_ends_s_) lease_ends_s_ = disk_worked_s_ = now_s;
  apply_release();
  const VehicleState vehicle = setup_.vehicle->state();
  const Result<Point> fix = watch_.check_fix(vehicle);
  std::optional<Point> tracked = vehicle.true_position;
  if (!tracked && fix) tracked = *fix;
  odometer_.update(vehicle.travelled_m, tracked);
  if (fix) range_.update(*fix, vehicle.travelled_m, vehicle.range_left_m);
  // A fix that wanders at the jetty is no travel.
  if (tracked && state_ != BoatState::kReleased)
    track_.observe({*tracked, clock_.at(now_s), odometer_.total_m(), vehicle.range_left_m},
                   journal_);
  write_journal(now_s, effects);

  std::string trouble =
      fix || !vehicle.unavailable.empty() ? vehicle.unavailable : fix.error().message;
  if (trouble.empty()) {
    const Situation situation{
        .time_s = clock_.at(now_s),
        .position = *fix,
        .team_position = vehicle.ranged_position.value_or(*fix),
        .travelled_m = vehicle.travelled_m,
        .team_timeout_s = (timing().sensor_timeout_s + timing().lease_s) * clock_.scale};
    const Moment moment{now_s, situation, *tracked};
    const BoatEvent duty = next_duty(moment);
    if (duty == BoatEvent::kCalledHome && phase_of(state_) == pb::Report::HOME && !is_moored(*fix))
      apply(BoatEvent::kLeftMooring);
    apply(duty);
    act(moment, effects);
    trouble = own_trouble(now_s);
    if (trouble.empty() && state_ == BoatState::kStranded)
      trouble = "there is no way home by water";
    if (phase_of(state_) == pb::Report::HOME) track_.close(journal_);
    write_journal(now_s, effects);
  } else {
    apply(BoatEvent::kControlLost);
    runner_.give_up();
    navigator_.halt();
  }
  apply_release();

  if (may_exit(now_s)) end({});
  if (state_ == BoatState::kWorking && std::exchange(end_announced_, false) && setup_.on_resume)
    setup_.on_resume();
  send_heartbeat_if_due(make_report(vehicle, std::move(trouble)), now_s, effects);

  effects.wake_at(now_s + setup_.vehicle->poll_period_s());
  if (navigator_.leg_left_m() > 0 && !navigator_.stalled()) {
    const double free_m = range_.at_reserve() ? kNever : std::max(range_.slack_m(), 1.0);
    const double ahead_m = std::min(navigator_.leg_left_m(), free_m);
    effects.wake_at(now_s + std::max(ahead_m / setup_.speed_mps / clock_.scale, 1e-3));
  }
}

void Boat::apply(BoatEvent event) {
  const std::optional<BoatState> next = next_state(state_, event);
  FLOTILLA_CHECK(next.has_value());
  state_ = *next;
}

void Boat::apply_release() {
  const BoatEvent event =
      order_.released() ? BoatEvent::kReleaseOrdered : BoatEvent::kReleaseWithdrawn;
  state_ = next_state(state_, event).value_or(state_);
}

BoatEvent Boat::next_duty(const Moment& moment) {
  const pb::Task& task = order_.task();
  const bool work_is_over = task.has_retire() || is_exhausted();
  if (work_is_over || !own_trouble(moment.now_s).empty() || is_out_of_time(moment.situation))
    runner_.give_up();
  if (!setup_.scenario->mission.fleet().must_return() &&
      (range_.at_reserve() || (task.has_retire() && !task.retire().to_home()))) {
    return BoatEvent::kEndedInPlace;
  }
  // A link or a disk often comes back, so the boat gives them a while before it turns for home.
  const bool cut_off =
      moment.now_s > std::min(*lease_ends_s_, disk_worked_s_) + timing().home_after_s;
  if (work_is_over || cut_off || sensors_.working() == 0 || navigator_.stalled())
    return BoatEvent::kCalledHome;
  const bool leased = moment.now_s < *lease_ends_s_ && !order_.paused();
  return leased && !runner_.done() ? BoatEvent::kWorkLeased : BoatEvent::kNoWork;
}

void Boat::act(const Moment& moment, Effects& effects) {
  if (state_ == BoatState::kWorking) {
    FLOTILLA_CHECK(moment.now_s < *lease_ends_s_);
    effects.wake_at(std::min(*lease_ends_s_, clock_.when(runner_.step(moment))));
    if (!runner_.done()) return;
    apply(BoatEvent::kNoWork);
  }
  runner_.suspend();
  if (state_ == BoatState::kWaiting) {
    keep_station(moment.situation);
  } else if (state_ == BoatState::kReturning) {
    go_home(moment.situation);
  } else {
    navigator_.halt();
  }
}

void Boat::go_home(const Situation& situation) {
  const SteerProgress progress = navigator_.steer(situation.position, home_, situation.time_s);
  if (progress == SteerProgress::kArrived) {
    navigator_.halt();
    apply(BoatEvent::kArrived);
  } else if (progress == SteerProgress::kNoWay || navigator_.stalled()) {
    apply(BoatEvent::kNoWayHome);
  }
}

void Boat::keep_station(const Situation& situation) {
  const Point position = situation.position;
  const double margin_m = workspace_.margin_m();
  const double clearance_m = workspace_.clearance_m(position);
  if (clearance_m >= margin_m) {
    refuge_.reset();
  } else if (!refuge_ && clearance_m < margin_m / 2 && distance_m(position, home_) > 2 * margin_m) {
    refuge_ = workspace_.nearest_navigable(position, workspace_.part_of(home_));
  }
  if (refuge_ && navigator_.steer(position, *refuge_, situation.time_s) == SteerProgress::kUnderWay)
    return;
  refuge_.reset();
  navigator_.halt();
}

bool Boat::is_out_of_time(const Situation& situation) const {
  const pb::Mission& mission = setup_.scenario->mission;
  if (!mission.has_duration_s() || !runner_.is_open_ended()) return false;
  const double way_m =
      mission.fleet().must_return() ? workspace_.route_length_m(situation.position, home_) : 0;
  return situation.time_s + way_m / setup_.speed_mps >= mission.duration_s();
}

/// Wide enough that a fix which wanders does not send it out again.
bool Boat::is_moored(Point position) const {
  return distance_m(position, home_) <
         3 * setup_.vehicle->arrival_radius_m() + workspace_.margin_m();
}

void Boat::write_journal(double now_s, Effects& effects) {
  if (const auto values = sensors_.poll(now_s, timing(), effects)) {
    if (auto entry = runner_.measured(*values)) {
      if (setup_.utc != nullptr) entry->mutable_sample()->set_utc_s(setup_.utc->utc_s());
      journal_.add(std::move(*entry));
      heartbeat_due_s_ = now_s;
    }
  }
  const Result<> flushed = journal_.flush();
  disk_failure_ = flushed ? "" : flushed.error().message;
  if (flushed) disk_worked_s_ = now_s;
}

std::string Boat::own_trouble(double now_s) const {
  if (navigator_.stalled()) return "it is making no way";
  if (!disk_failure_.empty()) return fmt::format("its journal failed: {:.200}", disk_failure_);
  // The coordinator may still hear this boat, and must learn that it is not heard in turn.
  if (now_s > *lease_ends_s_ + timing().lease_s) return "it hears no orders";
  return runner_.trouble().empty() ? sensors_.trouble() : runner_.trouble();
}

pb::Report Boat::make_report(const VehicleState& vehicle, std::string trouble) const {
  pb::Report report;
  report.set_phase(phase_of(state_));
  *report.mutable_position() = to_message(watch_.last_trusted().value_or(home_));
  *report.mutable_home() = journal_.header().home();
  report.set_heading_rad(vehicle.heading_rad);
  report.set_range_left_m(range_.usable_m());
  report.set_travelled_m(odometer_.total_m());
  report.set_revision(order_.revision());
  report.set_task_done(runner_.done());
  report.set_speed_mps(setup_.speed_mps);
  report.set_sensors(sensors_.working());
  report.set_real(setup_.utc != nullptr);
  report.set_exhausted(is_exhausted());
  report.set_battery_swaps(range_.battery_swaps());
  if (!trouble.empty()) report.set_trouble(std::move(trouble));
  return report;
}

void Boat::send_heartbeat_if_due(const pb::Report& latest, double now_s, Effects& effects) {
  const auto news = [](const pb::Report& report) {
    return std::tuple<int, std::uint64_t, bool, bool, int, const std::string&>(
        report.phase(), report.revision(), report.task_done(), report.exhausted(),
        report.battery_swaps(), report.trouble());
  };
  if (news(latest) != news(reported_) || now_s >= heartbeat_due_s_) {
    reported_ = latest;
    pb::Envelope beat = envelope(name(), kCoordinator);
    pb::Heartbeat& heartbeat = *beat.mutable_heartbeat();
    heartbeat.set_incarnation(setup_.incarnation);
    heartbeat.set_sent_s(now_s);
    *heartbeat.mutable_report() = latest;
    journal_.describe(heartbeat);
    runner_.add_team_readings(heartbeat);
    effects.send(std::move(beat));
    const bool idle = state_ == BoatState::kReleased && journal_.backlog() == 0;
    heartbeat_due_s_ = now_s + (idle ? timing().lease_s / 3 : timing().heartbeat_s);
  }
  effects.wake_at(heartbeat_due_s_);
}

bool Boat::may_exit(double now_s) const {
  if (journal_.backlog() > 0) return false;
  switch (state_) {
    case BoatState::kReleased:
      return true;
    case BoatState::kHome:  // The last order may have been lost as the coordinator shut down.
      return (is_exhausted() || order_.task().has_retire()) && order_.has_serial() &&
             now_s > *lease_ends_s_ + timing().home_after_s;
    case BoatState::kStranded:  // A real boat stays up, for its crew to find and to fetch.
      return order_.released() && setup_.utc == nullptr;
    default:
      return false;
  }
}

void Boat::end(Result<> outcome) {
  if (!std::exchange(end_announced_, true) && setup_.on_end) setup_.on_end(std::move(outcome));
}

}  // namespace flotilla
