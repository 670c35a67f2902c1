#include "actors/boat/boat.hpp"

#include <algorithm>
#include <utility>

#include "core/check.hpp"
#include "messages/convert/convert.hpp"
#include "messages/mission/fleet_settings.hpp"
#include "messages/wire/wire.hpp"

namespace flotilla {
namespace {

/// Before the coordinator has said, the fleet is taken to be as large as the mission has it.
double expected_radio_period_s(const pb::Mission& mission) {
  return radio_period_s(mission,
                        std::max<std::size_t>(mission.fleet().boats(), mission.boats_size()));
}

}  // namespace

Boat::Boat(BoatSetup setup, Journal journal)
    : setup_(std::move(setup)),
      journal_(std::move(journal)),
      chart_(*setup_.scenario, name()),
      home_(from_message(journal_.header().home())),
      clock_(setup_.clock),
      watch_(chart_.original()),
      range_(chart_.original(), setup_.scenario->mission.fleet(), setup_.full_range_m, home_,
             sailing_costs(*setup_.scenario, name(), setup_.speed_mps)),
      lookout_(setup_.scenario->mission, setup_.transponder),
      navigator_(chart_.original(), *setup_.vehicle, lookout_, home_, Rng(setup_.incarnation)),
      keeper_(chart_, navigator_, *setup_.vehicle, home_),
      sensors_(name(), setup_.scenario->mission.parameters_size(), setup_.incarnation),
      runner_(name(), *setup_.scenario, navigator_, sensors_),
      track_(*setup_.vehicle, journal_, chart_.original().margin_m() / 8),
      uplink_(*setup_.scenario),
      specs_(*setup_.scenario),
      first_sortie_(journal_.last_track_point() ? journal_.last_track_point()->track().sortie()
                                                : 0),
      radio_period_s_(expected_radio_period_s(setup_.scenario->mission)) {
  // Out of contact, the guess may be from before the journal's end.
  if (const auto& last = journal_.last_track_point())
    clock_.anchor_mission_s = std::max(clock_.anchor_mission_s, last->time_s());
  for (const auto& [address, parameters] : setup_.sensors) sensors_.attach(address, parameters);
  if (chart_.update(journal_.zones())) range_.set_workspace(chart_.workspace());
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
    effects.send(specs_.answer(received, clock_, now_s), message.peer);
  } else if (received.has_refusal()) {
    handle_refusal(received.refusal());
  }
}

bool Boat::handle_order(const pb::Order& order, double now_s) {
  if (order.incarnation() != setup_.incarnation) return false;
  const std::size_t backlog = journal_.backlog();
  journal_.acknowledge(order.stored_index());
  const bool catching_up = journal_.backlog() < backlog && journal_.backlog() > 0;
  const bool is_newer = order_.is_older_than(order);
  if (is_newer) uplink_.note_answer((now_s - order.heartbeat_sent_s()) * clock_.scale);
  if (catching_up) uplink_.note_delivery(now_s);
  if (!is_newer) return catching_up;
  const bool has_news = handle_news(order, now_s) || catching_up;
  const CurrentOrder::Change change = order_.accept(order, now_s);
  if (!change.renewed) return has_news || change.needs_step;

  // An order tells the time as it was when sent, so a slow one must not set the clock back.
  if (order.time_scale() != clock_.scale || order.mission_time_s() > clock_.at(now_s) ||
      order.mission_time_s() < clock_.at(order.heartbeat_sent_s())) {
    clock_ = {now_s, order.mission_time_s(), order.time_scale()};
  }
  lookout_.handle_order(order, clock_.at(order.heartbeat_sent_s()),
                        timing().heartbeat_s * clock_.scale);
  if (change.new_task) runner_.begin(order.revision(), order.task());
  if (waiting_since_s_ && !runner_.done() && setup_.on_wait_over)
    setup_.on_wait_over(now_s - *std::exchange(waiting_since_s_, std::nullopt));
  return has_news || change.needs_step;
}

bool Boat::handle_news(const pb::Order& order, double now_s) {
  radio_period_s_ = order.heartbeat_s();
  offers_zones_ = order.zones_version() < chart_.zones().version();
  // An epoch's orders never take back an acknowledgement. A store that was restored may.
  const std::size_t backlog = journal_.backlog();
  const Result<> rewound = journal_.rewind(order.stored_index());
  read_failure_ = rewound ? "" : rewound.error().message;
  if (journal_.backlog() > backlog) uplink_.hasten(now_s);

  if (order.zones().version() <= chart_.zones().version()) return journal_.backlog() > backlog;
  navigator_.set_workspace(chart_.original());  // The old chart is about to go.
  if (chart_.update(order.zones())) journal_.note_zones(order.zones());
  range_.set_workspace(chart_.workspace());
  keeper_.note_new_chart();
  return true;
}

void Boat::handle_refusal(const pb::Refusal& refusal) {
  if (refusal.has_incarnation() && refusal.incarnation() != setup_.incarnation) return;
  const std::string cause = fmt::format("boat '{}' was refused: {}", name(), refusal.reason());
  // Only a boat that is known to be home may exit. The refusal will be repeated there.
  const std::optional<Point> position = watch_.last_trusted();
  if (is_home() || (position && keeper_.is_moored(*position))) return end(invalid("{}", cause));
  if (setup_.on_refusal) setup_.on_refusal(cause);
}

void Boat::step(double now_s, Effects& effects) {
  order_.start(now_s);
  disk_worked_s_ = disk_worked_s_.value_or(now_s);
  const double time_s = clock_.at(now_s);
  apply_release();
  if (next_sortie_s().value_or(kNever) <= time_s) setup_.vehicle->recharge();
  const VehicleState vehicle = setup_.vehicle->state();
  const Result<Point> fix = watch_.check_fix(vehicle);
  // A fix that wanders at the jetty is no travel.
  const bool is_tracked = fix && state_ != BoatState::kReleased;
  track_.observe(vehicle, is_tracked ? std::optional(*fix) : std::nullopt, time_s);
  range_.set_traffic(lookout_.most_neighbours(), lookout_.rule().keep_m);
  if (fix) range_.update(*fix, vehicle.travelled_m, vehicle.range_left_m, vehicle.drift);
  write_journal(now_s, effects);

  const Point position = watch_.last_trusted().value_or(home_);
  lookout_.begin_step(position, time_s);
  navigator_.begin_step({vehicle.ashore, setup_.speed_mps + range_.max_drift_mps(),
                         timing().watchdog_s() * clock_.scale, vehicle.range_left_m});
  Trouble trouble{fix || !vehicle.unavailable.empty() ? vehicle.unavailable : fix.error().message};
  if (!trouble) {
    trouble = sail(vehicle, *fix, now_s, effects);
  } else {
    apply(BoatEvent::kControlLost);
    runner_.give_up();
    navigator_.halt();
  }
  // With no fix since it started, it has nothing truer to say than what was last heard of it.
  if (watch_.last_trusted()) navigator_.end_step(position, time_s);
  const pb::Report::Phase phase = phase_of(state_);
  track_.write(journal_, sortie(), phase == pb::Report::HOME || phase == pb::Report::STRANDED);
  write_journal(now_s, effects);
  apply_release();

  const bool is_waiting = state_ == BoatState::kWaiting && runner_.done() && !order_->paused();
  waiting_since_s_ = is_waiting ? std::optional(waiting_since_s_.value_or(now_s)) : std::nullopt;
  if (may_exit(now_s)) end({});
  if (state_ == BoatState::kWorking && std::exchange(end_announced_, false) && setup_.on_resume)
    setup_.on_resume();
  send_heartbeat_if_due(make_report(vehicle, std::move(trouble)), now_s, effects);
  schedule_next_step(now_s, effects);
}

Trouble Boat::sail(const VehicleState& vehicle, Point fix, double now_s, Effects& effects) {
  const Situation situation{
      .time_s = clock_.at(now_s),
      .position = fix,
      .team_position = vehicle.ranged_position.value_or(fix),
      .travelled_m = vehicle.travelled_m,
      .team_timeout_s = (timing().sensor_timeout_s + timing().lease_s) * clock_.scale};
  const Moment moment{now_s, situation, vehicle.true_position.value_or(fix)};
  launch_trouble_ = vehicle.ashore && !is_work_over() ? why_not_launch(fix) : Trouble{};
  const BoatEvent duty = next_duty(moment);
  if (duty == BoatEvent::kCalledHome && is_home() && !keeper_.is_moored(fix))
    apply(BoatEvent::kLeftMooring);
  apply(duty);
  act(moment, effects);
  const bool is_in = is_home() && is_work_over() && keeper_.is_moored(fix);
  landed_s_ = is_in ? std::optional(landed_s_.value_or(situation.time_s)) : std::nullopt;

  Trouble trouble = own_trouble(now_s);
  if (trouble || state_ != BoatState::kStranded) return trouble;
  return {"there is no way home by water", pb::Report::NO_WAY_HOME};
}

void Boat::schedule_next_step(double now_s, Effects& effects) const {
  constexpr double kShortestStepS = 1e-3;
  constexpr double kShortestWaitS = 1e-2;
  effects.wake_at(uplink_.due_s());
  effects.wake_at(now_s + setup_.vehicle->poll_period_s());
  if (!is_home()) effects.wake_at(now_s + timing().step_s);
  if (navigator_.is_held_up()) {
    const double step_s = setup_.scenario->mission.link().heartbeat_s() / clock_.scale;
    effects.wake_at(now_s + std::max(step_s, kShortestWaitS));
  }
  if (navigator_.run_left_m() > 0 && !navigator_.stalled()) {
    const double free_m = range_.at_reserve() ? kNever : std::max(range_.slack_m(), 1.0);
    const double ahead_m = std::min(navigator_.run_left_m(), free_m);
    effects.wake_at(now_s + std::max(ahead_m / setup_.speed_mps / clock_.scale, kShortestStepS));
  }
}

void Boat::apply(BoatEvent event) {
  const std::optional<BoatState> next = next_state(state_, event);
  FLOTILLA_CHECK(next.has_value());
  state_ = *next;
}

void Boat::apply_release() {
  const BoatEvent event =
      order_->released() ? BoatEvent::kReleaseOrdered : BoatEvent::kReleaseWithdrawn;
  state_ = next_state(state_, event).value_or(state_);
}

BoatEvent Boat::next_duty(const Moment& moment) {
  const pb::Task& task = order_->task();
  const bool work_is_over = is_work_over();
  if (work_is_over || own_trouble(moment.now_s) || is_out_of_time(moment.situation))
    runner_.give_up();
  if (!setup_.scenario->mission.fleet().must_return() &&
      (range_.at_reserve() || (task.has_retire() && !task.retire().to_home()))) {
    return BoatEvent::kEndedInPlace;
  }
  // A link or a disk often comes back, so the boat gives them a while before it turns for home.
  const bool cut_off =
      moment.now_s > std::min(order_.lease_ends_s(), *disk_worked_s_) + timing().home_after_s;
  if (work_is_over || cut_off || sensors_.working() == 0 || navigator_.stalled() || launch_trouble_)
    return BoatEvent::kCalledHome;
  const bool leased = moment.now_s < order_.lease_ends_s() && !order_->paused();
  return leased && !runner_.done() ? BoatEvent::kWorkLeased : BoatEvent::kNoWork;
}

void Boat::act(const Moment& moment, Effects& effects) {
  const Situation& situation = moment.situation;
  if (keeper_.leave_closed_water(situation, is_home())) {
    if (state_ == BoatState::kReturning && navigator_.stalled()) apply(BoatEvent::kNoWayHome);
    return runner_.suspend();
  }
  if (state_ == BoatState::kWorking) {
    FLOTILLA_CHECK(moment.now_s < order_.lease_ends_s());
    effects.wake_at(std::min(order_.lease_ends_s(), clock_.when(runner_.step(moment))));
    if (!runner_.done()) return;
    apply(BoatEvent::kNoWork);
  }
  runner_.suspend();
  if (state_ == BoatState::kWaiting) {
    keeper_.keep_station(situation, uplink_.reaches(situation.position));
  } else if (state_ == BoatState::kReturning) {
    const SteerProgress progress = keeper_.go_home(situation);
    if (progress == SteerProgress::kArrived) apply(BoatEvent::kArrived);
    if (progress == SteerProgress::kNoWay) apply(BoatEvent::kNoWayHome);
  } else if (is_home() && keeper_.is_moored(situation.position)) {
    navigator_.haul_out();
  } else {
    navigator_.halt();
  }
}

bool Boat::is_out_of_time(const Situation& situation) const {
  const pb::Mission& mission = setup_.scenario->mission;
  if (!mission.has_duration_s() || !runner_.is_open_ended()) return false;
  const double way_m = mission.fleet().must_return()
                           ? chart_.workspace().route_length_m(situation.position, home_)
                           : 0;
  return situation.time_s + way_m / setup_.speed_mps >= mission.duration_s();
}

std::optional<double> Boat::next_sortie_s() const {
  const bool is_wanted = !order_->released() && !order_->task().retire().to_home() &&
                         !(setup_.leaving && setup_.leaving());
  if (!landed_s_ || !is_wanted || !range_.is_worth_recharging()) return {};
  return sortie_schedule(setup_.scenario->mission).start_s(sortie() + 1, *landed_s_);
}

void Boat::write_journal(double now_s, Effects& effects) {
  if (const auto values = sensors_.poll(now_s, timing(), effects)) {
    if (auto entry = runner_.measured(*values)) {
      if (setup_.utc != nullptr) entry->mutable_sample()->set_utc_s(setup_.utc->utc_s());
      journal_.add(std::move(*entry));
      uplink_.note_sample(now_s);
    }
  }
  const Result<> flushed = journal_.flush();
  disk_failure_ = flushed ? read_failure_ : flushed.error().message;
  if (disk_failure_.empty()) disk_worked_s_ = now_s;
}

Trouble Boat::why_not_launch(Point position) {
  if (chart_.is_closed(position)) return {"its dock is in a keep-out zone"};
  if (!lookout_.is_dock_blocked()) return {};
  return {"another boat is lying at its dock", pb::Report::DOCK_BLOCKED};
}

Trouble Boat::own_trouble(double now_s) const {
  if (launch_trouble_) return launch_trouble_;
  if (range_.falls_short() && !is_home())
    return {"its way home is beyond its range", pb::Report::HOME_BEYOND_RANGE};
  if (navigator_.is_trapped()) return {"another boat blocks its way", pb::Report::WAY_BLOCKED};
  if (navigator_.stalled()) return {"it is making no way"};
  if (!disk_failure_.empty()) return {fmt::format("its journal failed: {:.200}", disk_failure_)};
  // The coordinator may still hear this boat, and must learn that it is not heard in turn.
  if (now_s > order_.lease_ends_s() + timing().lease_s) return {"it hears no orders"};
  return {runner_.trouble().empty() ? sensors_.trouble() : runner_.trouble()};
}

pb::Report Boat::make_report(const VehicleState& vehicle, Trouble trouble) const {
  pb::Report report;
  report.set_phase(phase_of(state_));
  *report.mutable_position() = to_message(watch_.last_trusted().value_or(home_));
  *report.mutable_home() = journal_.header().home();
  report.set_heading_rad(vehicle.heading_rad);
  report.set_range_left_m(range_.usable_m());
  report.set_travelled_m(track_.travelled_m());
  report.set_revision(order_->revision());
  report.set_speed_mps(setup_.speed_mps);
  report.set_sensors(sensors_.working());
  // What is false, zero or empty is left out, and costs no bytes.
  if (runner_.done()) report.set_task_done(true);
  if (setup_.utc != nullptr) report.set_real(true);
  if (is_exhausted()) report.set_exhausted(true);
  if (range_.battery_swaps() > 0) report.set_battery_swaps(range_.battery_swaps());
  if (navigator_.is_ashore()) report.set_ashore(true);
  if (chart_.zones().version() > 0) report.set_zones_version(chart_.zones().version());
  if (next_sortie_s()) report.set_recharging(true);
  if (lookout_.channel() != 0) report.set_transponder_channel(lookout_.channel());
  if (setup_.simulated) report.set_simulated(true);
  if (setup_.simulated) report.set_native(true);
  if (trouble.obstruction != pb::Report::NONE) report.set_obstruction(trouble.obstruction);
  if (trouble) report.set_trouble(std::move(trouble.text));
  return report;
}

void Boat::send_heartbeat_if_due(pb::Report latest, double now_s, Effects& effects) {
  if (!uplink_.is_due(latest, now_s)) return;
  const bool is_idle =
      (state_ == BoatState::kReleased || latest.recharging()) && journal_.backlog() == 0;
  pb::Envelope beat = envelope(name(), kCoordinator);
  pb::Heartbeat& heartbeat = *beat.mutable_heartbeat();
  heartbeat.set_incarnation(setup_.incarnation);
  heartbeat.set_sent_s(now_s);
  heartbeat.set_epoch(order_->epoch());
  heartbeat.set_serial(order_->serial());
  heartbeat.set_mission_time_s(std::clamp(clock_.at(now_s), 0.0, 1e9));
  *heartbeat.mutable_report() = std::move(latest);
  if (offers_zones_) *heartbeat.mutable_zones() = chart_.zones();
  runner_.add_team_readings(heartbeat);
  uplink_.send(std::move(beat), journal_, is_idle ? timing().lease_s / 3 : timing().heartbeat_s,
               effects);
}

bool Boat::may_exit(double now_s) const {
  if (journal_.backlog() > 0) return false;
  switch (state_) {
    case BoatState::kReleased:
      return true;
    case BoatState::kHome:  // The last order may have been lost as the coordinator shut down.
      return is_work_over() && !next_sortie_s() && order_->has_serial() &&
             now_s > order_.lease_ends_s() + timing().home_after_s;
    case BoatState::kStranded:  // A real boat stays up, for its crew to find and to fetch.
      return order_->released() && setup_.utc == nullptr;
    default:
      return false;
  }
}

void Boat::end(Result<> outcome) {
  if (!std::exchange(end_announced_, true) && setup_.on_end) setup_.on_end(std::move(outcome));
}

}  // namespace flotilla
