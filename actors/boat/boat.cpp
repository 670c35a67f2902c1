#include "actors/boat/boat.hpp"

#include <tuple>

#include "messages/convert.hpp"
#include "messages/wire.hpp"

namespace flotilla {

Boat::Boat(BoatSetup setup, Journal journal)
    : setup_(std::move(setup)),
      journal_(std::move(journal)),
      home_(from_message(journal_.header().home())),
      clock_(setup_.clock),
      watch_(water()),
      range_(water(), setup_.scenario->mission.fleet(), setup_.full_range_m, home_),
      navigator_(water(), *setup_.vehicle),
      sensors_(name(), setup_.scenario->mission.parameters_size(), setup_.incarnation),
      runner_(name(), *setup_.scenario, navigator_, sensors_),
      track_(water().spec().shore_margin_m / 8) {
  for (const auto& [address, parameters] : setup_.sensors) sensors_.attach(address, parameters);
}

void Boat::wake(double now_s, Effects& effects) { step(now_s, effects); }

void Boat::receive(Message& message, double now_s, Effects& effects) {
  const pb::Envelope& received = message.envelope;
  if (received.has_order()) {
    if (accept(received.order(), now_s)) step(now_s, effects);
  } else if (received.has_read_reply()) {
    sensors_.receive(received.from(), received.read_reply());
    step(now_s, effects);
  } else if (received.has_team_readings()) {
    TeamMember* member = runner_.member();
    if (member != nullptr) member->hear(received.from(), received.team_readings());
    if (member != nullptr && member->has_read()) step(now_s, effects);
  } else if (received.has_sensor_hello()) {
    sensors_.attach(received.from(), received.sensor_hello().parameters(), message.peer);
  } else if (received.has_spec_request()) {
    pb::Envelope answer = envelope(name(), received.from());
    *answer.mutable_mission_spec() = to_mission_spec(*setup_.scenario);
    effects.send(std::move(answer), message.peer);
  } else if (const pb::Refusal& refused = received.refusal(); received.has_refusal()) {
    if (refused.has_incarnation() && refused.incarnation() != setup_.incarnation) return;
    // Out on the water it must live on, to bring itself home. The refusal will be repeated there.
    const bool afloat = distance_m(from_message(reported_.position()), home_) > mooring_radius_m();
    if (afloat && reported_.phase() < pb::Report::HOME) return;
    end(invalid("boat '{}' was refused: {}", name(), refused.reason()));
  }
}

bool Boat::accept(const pb::Order& order, double now_s) {
  if (order.incarnation() != setup_.incarnation) return false;
  const std::size_t backlog = journal_.backlog();
  journal_.acknowledge(order.stored_index());
  const bool catching_up = journal_.backlog() < backlog && journal_.backlog() > 0;
  if (catching_up) heartbeat_due_s_ = now_s;

  // Timed from our own heartbeat, so an order that sat in a queue arrives already expired.
  const double ends_s = order.heartbeat_sent_s() + order.lease_s();
  const bool newer =
      std::tuple(order.epoch(), order.serial()) > std::tuple(order_.epoch(), order_.serial());
  const bool new_task = order.revision() != order_.revision();
  if (!newer || ends_s <= now_s || order.heartbeat_sent_s() > now_s) return catching_up;
  if (new_task && !order.has_task()) return catching_up;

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

void Boat::step(double now_s, Effects& effects) {
  if (!lease_ends_s_) lease_ends_s_ = disk_worked_s_ = now_s;
  leaving_ = setup_.leaving && setup_.leaving();
  const VehicleState state = setup_.vehicle->state();
  const Result<Point> fix = watch_.judge(state);
  const double travelled_m = journal_.travelled_before_m() + state.travelled_m;
  if (fix) range_.update(*fix, state.travelled_m, state.range_left_m);
  // A fix that wanders at the jetty is no travel.
  const bool moored = reported_.phase() == pb::Report::HOME && order_.released();
  if ((fix || state.true_position) && !moored) {
    track_.observe({state.true_position ? *state.true_position : *fix, clock_.at(now_s),
                    travelled_m, state.range_left_m},
                   journal_);
  }
  keep_records(now_s, effects);

  pb::Report latest;
  std::string trouble = fix || !state.unavailable.empty() ? state.unavailable : fix.error().message;
  if (trouble.empty()) {
    latest.set_phase(act({now_s, clock_.at(now_s), *fix, state.true_position.value_or(*fix),
                          state.travelled_m, state.ranged_position.value_or(*fix), clock_.scale},
                         effects));
    trouble = own_trouble(now_s);
    if (trouble.empty() && latest.phase() == pb::Report::STRANDED)
      trouble = "there is no way home by water";
    if (latest.phase() == pb::Report::HOME) track_.close(journal_);
    keep_records(now_s, effects);
  } else {
    runner_.give_up();
    navigator_.halt();
    latest.set_phase(pb::Report::STRANDED);
  }

  describe(state, latest);
  if (!trouble.empty()) latest.set_trouble(std::move(trouble));
  report(latest, now_s, effects);

  effects.wake_at(now_s + setup_.vehicle->poll_period_s());
  if (navigator_.leg_left_m() > 0 && !navigator_.stalled()) {
    const double free_m = range_.spent() ? kNever : std::max(range_.slack_m(), 1.0);
    const double ahead_m = std::min(navigator_.leg_left_m(), free_m);
    effects.wake_at(now_s + std::max(ahead_m / setup_.speed_mps / clock_.scale, 1e-3));
  }
}

void Boat::describe(const VehicleState& state, pb::Report& latest) const {
  *latest.mutable_position() = to_message(watch_.last_trusted().value_or(home_));
  *latest.mutable_home() = journal_.header().home();
  latest.set_heading_rad(state.heading_rad);
  latest.set_range_left_m(range_.usable_m());
  latest.set_travelled_m(journal_.travelled_before_m() + state.travelled_m);
  latest.set_revision(order_.revision());
  latest.set_task_done(runner_.done());
  latest.set_speed_mps(setup_.speed_mps);
  latest.set_sensors(sensors_.working());
  latest.set_real(setup_.utc != nullptr);
  latest.set_exhausted(range_.spent() || leaving_);
  latest.set_battery_swaps(range_.battery_swaps());
}

pb::Report::Phase Boat::act(const Moment& moment, Effects& effects) {
  const bool retired = order_.task().has_retire();
  if (retired || leaving_ || range_.spent() || !own_trouble(moment.now_s).empty() ||
      is_late(moment))
    runner_.give_up();
  if (!setup_.scenario->mission.fleet().must_return() &&
      (range_.spent() || (retired && !order_.task().retire().to_home()))) {
    navigator_.halt();
    return pb::Report::HOME;
  }

  // A link or a disk often comes back, so the boat gives them a while before it turns for home.
  const double patience_s = timing().home_after_s;
  if (retired || leaving_ || range_.spent() || sensors_.working() == 0 || navigator_.stalled() ||
      moment.now_s > std::min(*lease_ends_s_, disk_worked_s_) + patience_s) {
    runner_.suspend();
    return go_home(moment);
  }

  if (!runner_.done() && moment.now_s < *lease_ends_s_ && !order_.paused()) {
    effects.wake_at(std::min(*lease_ends_s_, clock_.when(runner_.step(moment))));
    if (!runner_.done()) return pb::Report::WORKING;
  }
  runner_.suspend();
  keep_station(moment);
  return pb::Report::WAITING;
}

bool Boat::is_late(const Moment& moment) {
  const pb::Mission& mission = setup_.scenario->mission;
  if (!mission.has_duration_s() || runner_.member() == nullptr || runner_.done()) return false;
  const double way_m =
      mission.fleet().must_return() ? water().route_length_m(moment.position, home_) : 0;
  return moment.mission_s + way_m / setup_.speed_mps >= mission.duration_s();
}

pb::Report::Phase Boat::go_home(const Moment& moment) {
  // Once there it stays, though its fix wanders.
  const bool there = reported_.phase() == pb::Report::HOME &&
                     distance_m(moment.position, home_) < mooring_radius_m();
  const auto progress = there ? Navigator::Progress::kArrived
                              : navigator_.steer(moment.position, home_, moment.mission_s);
  if (progress == Navigator::Progress::kArrived) {
    navigator_.halt();
    return pb::Report::HOME;
  }
  const bool stuck = progress == Navigator::Progress::kNoWay || navigator_.stalled();
  return stuck ? pb::Report::STRANDED : pb::Report::RETURNING;
}

double Boat::mooring_radius_m() const {
  return 3 * setup_.vehicle->arrival_radius_m() + water().spec().shore_margin_m;
}

void Boat::keep_station(const Moment& moment) {
  const double margin_m = water().spec().shore_margin_m;
  if (water().clearance_m(moment.position) >= margin_m) {
    refuge_.reset();
  } else if (!refuge_ && water().clearance_m(moment.position) < margin_m / 2 &&
             distance_m(moment.position, home_) > 2 * margin_m) {
    refuge_ = water().nearest_navigable(moment.position, water().part_of(home_));
  }
  if (refuge_ && navigator_.steer(moment.position, *refuge_, moment.mission_s) ==
                     Navigator::Progress::kUnderWay) {
    return;
  }
  refuge_.reset();
  navigator_.halt();
}

void Boat::keep_records(double now_s, Effects& effects) {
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

void Boat::report(const pb::Report& latest, double now_s, Effects& effects) {
  const auto news = [](const pb::Report& report) {
    return std::tuple<int, std::uint64_t, bool, bool, int, const std::string&>(
        report.phase(), report.revision(), report.task_done(), report.exhausted(),
        report.battery_swaps(), report.trouble());
  };
  const bool has_news = news(latest) != news(reported_);
  reported_ = latest;

  const bool settled = latest.phase() == pb::Report::HOME && journal_.backlog() == 0;
  // The last order may have been lost as the coordinator shut down.
  const bool forgotten = (latest.exhausted() || order_.task().has_retire()) &&
                         order_.has_serial() && now_s > *lease_ends_s_ + timing().home_after_s;
  // A real boat that is stranded stays up, for its crew to find and to fetch.
  const bool written_off =
      latest.phase() == pb::Report::STRANDED && !latest.real() && journal_.backlog() == 0;
  if ((settled && forgotten) || ((settled || written_off) && order_.released())) end({});
  if (latest.phase() == pb::Report::WORKING && std::exchange(ended_, false) && setup_.on_resume)
    setup_.on_resume();

  if (has_news || now_s >= heartbeat_due_s_) {
    pb::Envelope beat = envelope(name(), kCoordinator);
    pb::Heartbeat& heartbeat = *beat.mutable_heartbeat();
    heartbeat.set_incarnation(setup_.incarnation);
    heartbeat.set_sent_s(now_s);
    *heartbeat.mutable_report() = latest;
    journal_.describe(heartbeat);
    if (const TeamMember* member = runner_.member()) member->describe(heartbeat);
    effects.send(std::move(beat));
    heartbeat_due_s_ =
        now_s + (settled && order_.released() ? timing().lease_s / 3 : timing().heartbeat_s);
  }
  effects.wake_at(heartbeat_due_s_);
}

void Boat::end(Result<> outcome) {
  if (!std::exchange(ended_, true) && setup_.on_end) setup_.on_end(std::move(outcome));
}

}  // namespace flotilla
