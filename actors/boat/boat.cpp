#include "actors/boat/boat.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/check.hpp"
#include "messages/convert.hpp"
#include "messages/fleet_settings.hpp"
#include "messages/spec_parts.hpp"
#include "messages/wire.hpp"

namespace flotilla {
namespace {

/// Before the coordinator has said, the fleet is taken to be as large as the mission has it.
double expected_radio_period_s(const pb::Mission& mission) {
  return radio_period_s(mission,
                        std::max<std::size_t>(mission.fleet().boats(), mission.boats_size()));
}

SailingCosts sailing_costs(const BoatSetup& setup, const std::string& name) {
  constexpr double kWaitForEachBoatS = 10;
  constexpr double kMaxPassed = 8;
  const pb::Mission& mission = setup.scenario->mission;
  const auto own = std::ranges::find(mission.boats(), name, &pb::BoatSettings::name);
  double dock_boats = 1;
  if (own != mission.boats().end() && own->has_launch()) {
    dock_boats = std::ranges::count_if(mission.boats(), [&](const pb::BoatSettings& other) {
      return other.launch().x() == own->launch().x() && other.launch().y() == own->launch().y();
    });
  } else if (!mission.fleet().launch().empty()) {
    dock_boats = std::max(1.0 * mission.fleet().boats() / mission.fleet().launch_size(), 1.0);
  }
  const double keep_m = separation_rule(mission).keep_m;
  const double others = keep_m > 0 ? dock_boats - 1 : 0;
  // Boats that hear of each other only from the shore pass wide.
  const double passing_m = (mission.fleet().transponders() ? 1 : 2) * keep_m;
  // With a second sortie, the boats ahead come out again while it waits.
  const double passes = sortie_start_s(mission, 1, 0) ? 2 : 1;
  return {.forecast = setup.scenario->geography.drift.get(),
          .speed_mps = setup.speed_mps,
          .queue_s = kWaitForEachBoatS * others,
          .queue_m = passes * passing_m * std::min(others, kMaxPassed),
          .keep_m = keep_m};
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
             sailing_costs(setup_, name())),
      lookout_(setup_.scenario->mission, setup_.transponder),
      navigator_(chart_.original(), *setup_.vehicle, lookout_, home_, Rng(setup_.incarnation)),
      sensors_(name(), setup_.scenario->mission.parameters_size(), setup_.incarnation),
      runner_(name(), *setup_.scenario, navigator_, sensors_),
      track_(*setup_.vehicle, journal_, chart_.original().margin_m() / 8),
      uplink_(*setup_.scenario),
      first_sortie_(journal_.last_track_point() ? journal_.last_track_point()->track().sortie()
                                                : 0),
      radio_period_s_(expected_radio_period_s(setup_.scenario->mission)) {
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
    effects.send(answer_spec_request(received, now_s), message.peer);
  } else if (received.has_refusal()) {
    handle_refusal(received.refusal());
  }
}

bool Boat::handle_order(const pb::Order& order, double now_s) {
  if (order.incarnation() != setup_.incarnation) return false;
  const std::size_t backlog = journal_.backlog();
  journal_.acknowledge(order.stored_index());
  const bool catching_up = journal_.backlog() < backlog && journal_.backlog() > 0;
  if (catching_up) uplink_.hasten(now_s);
  if (std::tuple(order.epoch(), order.serial()) <= std::tuple(order_.epoch(), order_.serial()))
    return catching_up;
  const bool has_news = handle_news(order, now_s) || catching_up;

  // Timed from our own heartbeat, so an order that sat in a queue arrives already expired.
  const double ends_s = order.heartbeat_sent_s() + order.lease_s();
  const bool new_task = order.revision() != order_.revision();
  if (ends_s <= now_s || order.heartbeat_sent_s() > now_s || (new_task && !order.has_task())) {
    // Stopping is always safe, so a hold needs no lease.
    if (!order.paused() || order_.paused()) return has_news;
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
  lookout_.handle_order(order, clock_.at(order.heartbeat_sent_s()),
                        timing().heartbeat_s * clock_.scale);
  if (new_task) runner_.begin(order.revision(), order.task());
  return changed || has_news;
}

bool Boat::handle_news(const pb::Order& order, double now_s) {
  uplink_.note_answer();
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
  exit_.reset();
  refuge_.reset();
  return true;
}

pb::Envelope Boat::answer_spec_request(const pb::Envelope& request, double now_s) {
  constexpr std::size_t kMaxPartBytes = 1 << 19;  // Half of the most that a coordinator takes.
  pb::Envelope answer = envelope(name(), request.from());
  if (!request.spec_request().has_offset()) {
    *answer.mutable_mission_spec() = to_mission_spec(*setup_.scenario);
    return answer;
  }
  if (request.spec_request().offset() == 0 || packed_spec_.empty()) {
    pb::MissionSpec spec = to_mission_spec(*setup_.scenario);
    spec.set_time_scale(clock_.scale);
    packed_spec_ = pack(spec);
  }
  *answer.mutable_spec_part() =
      part_of(packed_spec_, request.spec_request().offset(),
              std::min(kMaxPartBytes, part_bytes(setup_.scenario->mission)));
  answer.mutable_spec_part()->set_mission_time_s(clock_.at(now_s));
  return answer;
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
  const double time_s = clock_.at(now_s);
  apply_release();
  if (next_sortie_s().value_or(kNever) <= time_s) setup_.vehicle->recharge();
  const VehicleState vehicle = setup_.vehicle->state();
  const Result<Point> fix = watch_.check_fix(vehicle);
  // A fix that wanders at the jetty is no travel.
  const bool is_tracked = fix && state_ != BoatState::kReleased;
  track_.observe(vehicle, is_tracked ? std::optional(*fix) : std::nullopt, time_s);
  if (fix) range_.update(*fix, vehicle.travelled_m, vehicle.range_left_m, vehicle.drift);
  write_journal(now_s, effects);

  const Point position = watch_.last_trusted().value_or(home_);
  lookout_.begin_step(position, time_s);
  navigator_.begin_step({vehicle.ashore, setup_.speed_mps + range_.max_drift_mps(),
                         timing().watchdog_s() * clock_.scale});
  std::string trouble =
      fix || !vehicle.unavailable.empty() ? vehicle.unavailable : fix.error().message;
  if (trouble.empty()) {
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

  if (may_exit(now_s)) end({});
  if (state_ == BoatState::kWorking && std::exchange(end_announced_, false) && setup_.on_resume)
    setup_.on_resume();
  send_heartbeat_if_due(make_report(vehicle, std::move(trouble)), now_s, effects);
  schedule_next_step(now_s, effects);
}

std::string Boat::sail(const VehicleState& vehicle, Point fix, double now_s, Effects& effects) {
  const Situation situation{
      .time_s = clock_.at(now_s),
      .position = fix,
      .team_position = vehicle.ranged_position.value_or(fix),
      .travelled_m = vehicle.travelled_m,
      .team_timeout_s = (timing().sensor_timeout_s + timing().lease_s) * clock_.scale};
  const Moment moment{now_s, situation, vehicle.true_position.value_or(fix)};
  launch_trouble_ = vehicle.ashore && !is_work_over() ? why_not_launch(fix) : "";
  const BoatEvent duty = next_duty(moment);
  if (duty == BoatEvent::kCalledHome && phase_of(state_) == pb::Report::HOME && !is_moored(fix))
    apply(BoatEvent::kLeftMooring);
  apply(duty);
  act(moment, effects);
  const bool is_in = phase_of(state_) == pb::Report::HOME && is_work_over() && is_moored(fix);
  landed_s_ = is_in ? std::optional(landed_s_.value_or(situation.time_s)) : std::nullopt;

  const std::string trouble = own_trouble(now_s);
  return trouble.empty() && state_ == BoatState::kStranded ? "there is no way home by water"
                                                           : trouble;
}

void Boat::schedule_next_step(double now_s, Effects& effects) const {
  constexpr double kShortestStepS = 1e-3;
  constexpr double kShortestWaitS = 1e-2;
  effects.wake_at(uplink_.due_s());
  effects.wake_at(now_s + setup_.vehicle->poll_period_s());
  if (phase_of(state_) != pb::Report::HOME) effects.wake_at(now_s + timing().step_s);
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
      order_.released() ? BoatEvent::kReleaseOrdered : BoatEvent::kReleaseWithdrawn;
  state_ = next_state(state_, event).value_or(state_);
}

BoatEvent Boat::next_duty(const Moment& moment) {
  const pb::Task& task = order_.task();
  const bool work_is_over = is_work_over();
  if (work_is_over || !own_trouble(moment.now_s).empty() || is_out_of_time(moment.situation))
    runner_.give_up();
  if (!setup_.scenario->mission.fleet().must_return() &&
      (range_.at_reserve() || (task.has_retire() && !task.retire().to_home()))) {
    return BoatEvent::kEndedInPlace;
  }
  // A link or a disk often comes back, so the boat gives them a while before it turns for home.
  const bool cut_off =
      moment.now_s > std::min(*lease_ends_s_, disk_worked_s_) + timing().home_after_s;
  if (work_is_over || cut_off || sensors_.working() == 0 || navigator_.stalled() ||
      !launch_trouble_.empty())
    return BoatEvent::kCalledHome;
  const bool leased = moment.now_s < *lease_ends_s_ && !order_.paused();
  return leased && !runner_.done() ? BoatEvent::kWorkLeased : BoatEvent::kNoWork;
}

void Boat::act(const Moment& moment, Effects& effects) {
  if (leave_closed_water(moment.situation)) return runner_.suspend();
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
  } else if (phase_of(state_) == pb::Report::HOME && is_moored(moment.situation.position)) {
    navigator_.haul_out();
  } else {
    navigator_.halt();
  }
}

bool Boat::leave_closed_water(const Situation& situation) {
  const Workspace& open_water = chart_.workspace();
  if (!exit_ && phase_of(state_) != pb::Report::HOME && !navigator_.is_ashore() &&
      chart_.is_closed(situation.position))
    exit_ = open_water.nearest_navigable(situation.position, open_water.part_of(home_));
  if (exit_) {
    navigator_.set_workspace(chart_.original());
    if (navigator_.steer(situation.position, *exit_, situation.time_s) == SteerProgress::kUnderWay)
      return true;
    exit_.reset();
  }
  navigator_.set_workspace(open_water);
  return false;
}

void Boat::go_home(const Situation& situation) {
  const SteerProgress progress =
      navigator_.is_ashore() ? SteerProgress::kArrived
                             : navigator_.steer(situation.position, home_, situation.time_s);
  if (progress == SteerProgress::kArrived) {
    mooring_ = situation.position;
    navigator_.haul_out();
    apply(BoatEvent::kArrived);
  } else if (progress == SteerProgress::kNoWay || navigator_.stalled()) {
    apply(BoatEvent::kNoWayHome);
  }
}

void Boat::keep_station(const Situation& situation) {
  const Point position = situation.position;
  if (navigator_.is_ashore()) return navigator_.halt();
  if (!uplink_.reaches(position) &&
      navigator_.steer(position, home_, situation.time_s) == SteerProgress::kUnderWay)
    return;
  const Workspace& workspace = chart_.workspace();
  const double margin_m = workspace.margin_m();
  const double clearance_m = workspace.clearance_m(position);
  if (clearance_m >= margin_m) {
    refuge_.reset();
  } else if (!refuge_ && clearance_m < margin_m / 2 && distance_m(position, home_) > 2 * margin_m) {
    // Further in than the edge, which from here might count as reached already.
    const Point edge = workspace.nearest_navigable(position, workspace.part_of(home_));
    const Point beyond =
        edge + unit_vector(angle_rad(edge - position)) * setup_.vehicle->arrival_radius_m();
    refuge_ = workspace.is_clear(edge, beyond) ? beyond : edge;
  }
  if (refuge_ && navigator_.steer(position, *refuge_, situation.time_s) == SteerProgress::kUnderWay)
    return;
  refuge_.reset();
  navigator_.halt();
}

bool Boat::is_out_of_time(const Situation& situation) const {
  const pb::Mission& mission = setup_.scenario->mission;
  if (!mission.has_duration_s() || !runner_.is_open_ended()) return false;
  const double way_m = mission.fleet().must_return()
                           ? chart_.workspace().route_length_m(situation.position, home_)
                           : 0;
  return situation.time_s + way_m / setup_.speed_mps >= mission.duration_s();
}

/// Wide enough that a fix which wanders does not send it out again.
bool Boat::is_moored(Point position) const {
  const double radius_m = 3 * setup_.vehicle->arrival_radius_m() + chart_.original().margin_m();
  return navigator_.is_ashore() || distance_m(position, home_) < radius_m ||
         (mooring_ && distance_m(position, *mooring_) < radius_m);
}

std::optional<double> Boat::next_sortie_s() const {
  const bool is_wanted = !order_.released() && !order_.task().retire().to_home() &&
                         !(setup_.leaving && setup_.leaving());
  if (!landed_s_ || !is_wanted || !range_.is_worth_recharging()) return {};
  return sortie_start_s(setup_.scenario->mission, sortie() + 1, *landed_s_);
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

std::string Boat::why_not_launch(Point position) {
  if (chart_.is_closed(position)) return "its dock is in a keep-out zone";
  return lookout_.is_dock_blocked() ? "another boat is lying at its dock" : "";
}

std::string Boat::own_trouble(double now_s) const {
  if (!launch_trouble_.empty()) return launch_trouble_;
  if (navigator_.is_trapped()) return "another boat blocks its way";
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
  report.set_travelled_m(track_.travelled_m());
  report.set_revision(order_.revision());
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
  if (!trouble.empty()) report.set_trouble(std::move(trouble));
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
  heartbeat.set_epoch(order_.epoch());
  heartbeat.set_serial(order_.serial());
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
      return is_work_over() && !next_sortie_s() && order_.has_serial() &&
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
