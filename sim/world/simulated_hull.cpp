#include "sim/world/simulated_hull.hpp"

#include <bit>
#include <numbers>

#include "actors/runtime/machine.hpp"
#include "messages/mission/faults.hpp"
#include "sim/world/hull_turn.hpp"

namespace flotilla {

using pb::Fault;

namespace {

constexpr double kTrackToleranceM = 0.2;

}  // namespace

SimulatedHull::SimulatedHull(const Setup& setup, std::shared_ptr<FaultInjector> injector, Rng rng)
    : setup_(setup),
      injector_(std::move(injector)),
      fleet_(injector_->world.scenario->mission.fleet()),
      workspace_(injector_->world.scenario->workspace_of(setup.vehicle)),
      forecast_(*injector_->world.scenario->geography.drift),
      rng_(rng),
      thinner_(kTrackToleranceM),
      time_s_(injector_->world.time_s()),
      swaps_(injector_->count_begun(Fault::BATTERY_SWAP, time_s_ - 1)) {
  log_fix(time_s_);
}

double SimulatedHull::poll_period_s() const { return kNever; }  // Heartbeats are often enough.

double SimulatedHull::arrival_radius_m() const { return std::max(0.25, fleet_.gps_error_m()); }

VehicleState SimulatedHull::state() {
  catch_up();
  const World& world = injector_->world;
  const double scale = world.clock().scale;
  watchdog_ends_s_ = time_s_ + Timing(world.scenario->mission.link(), scale).watchdog_s() * scale;

  // With no GPS the crew fetches the boat from wherever it takes home to be.
  const Point moored = setup_.position + (fleet_.gps_denied() ? gps_error_ : Point{});
  if (const int swaps = injector_->count_begun(Fault::BATTERY_SWAP, time_s_);
      swaps > swaps_ && setup_.range_left_m < 0.8 * setup_.full_range_m &&
      (setup_.ashore || distance_m(moored, setup_.home) < 6 * arrival_radius_m()) &&
      injector_->active(Fault::BATTERY_SWAP, time_s_)) {
    swaps_ = swaps;
    recharge();
  }
  VehicleState state{.heading_rad = heading_rad_,
                     .travelled_m = travelled_m_,
                     .range_left_m = setup_.range_left_m,
                     .true_position = setup_.position,
                     .ashore = setup_.ashore,
                     .drift = drift()};
  if (has_fix()) state.position = setup_.position + gps_offset();
  if (fleet_.gps_denied()) {
    const double east = rng_.normal();
    state.ranged_position =
        setup_.position + Point{east, rng_.normal()} * (fleet_.ranging_error_m() / 2);
  }
  return state;
}

void SimulatedHull::recharge() {
  catch_up();
  setup_.range_left_m = setup_.full_range_m;
  wasted_m_ = 0;
  if (fleet_.gps_denied()) gps_error_ = {};
  log_fix(time_s_);
}

void SimulatedHull::set_ashore(bool ashore) {
  setup_.ashore = ashore;
  log_fix(time_s_);
}

void SimulatedHull::log_fix(double time_s) {
  thinner_.observe({setup_.position, time_s, travelled_m_, setup_.range_left_m, setup_.ashore},
                   track_);
}

std::vector<TrackFix> SimulatedHull::true_track(double after_s, bool to_now) {
  if (to_now) thinner_.close(track_);
  if (track_.back().time_s <= after_s) return {};
  return {std::ranges::upper_bound(track_, after_s, {}, &TrackFix::time_s), track_.end()};
}

Point SimulatedHull::drift() const {
  return forecast_.at(setup_.position) + fault_vector(Fault::CURRENT);
}

void SimulatedHull::catch_up() {
  constexpr double kFaultStepS = 2;
  const double now_s = injector_->world.time_s();
  while (time_s_ < now_s) {
    const bool under_command = time_s_ < watchdog_ends_s_;
    double until_s = under_command ? std::min(now_s, watchdog_ends_s_) : now_s;
    if (injector_->any()) {
      const bool moving = !setup_.ashore && (under_command || drift() != Point{});
      until_s = std::min(
          {until_s, injector_->next_change_s(time_s_), moving ? time_s_ + kFaultStepS : kNever});
    }
    advance(until_s - time_s_, under_command);
    time_s_ = until_s;
    log_fix(time_s_);
  }
}

void SimulatedHull::wander(double step_s) {
  // The error wanders over minutes, as a receiver's does, and is cut off at three deviations.
  constexpr double kGpsMemoryS = 120;
  const double kept = std::exp(-step_s / kGpsMemoryS);
  const double kick_m = fleet_.gps_error_m() * std::sqrt((1 - kept * kept) / 2);
  const double east = rng_.normal();
  gps_error_ = gps_error_ * kept + Point{east, rng_.normal()} * kick_m;
  if (const double error_m = length_m(gps_error_); error_m > 3 * fleet_.gps_error_m()) {
    gps_error_ = gps_error_ * (3 * fleet_.gps_error_m() / error_m);
  }
}

/// The error grows at the full rate that the mission allows, in a direction that turns only slowly.
void SimulatedHull::reckon(double moved_m) {
  const double turn_rad = std::sqrt(moved_m / setup_.full_range_m) * rng_.normal();
  drift_rad_ = drift_rad_ ? *drift_rad_ + turn_rad : rng_.uniform(0, 2 * std::numbers::pi);
  gps_error_ = gps_error_ + unit_vector(*drift_rad_) * (fleet_.drift() * moved_m);
}

void SimulatedHull::advance(double step_s, bool under_command) {
  if (!fleet_.gps_denied()) wander(step_s);
  if (is_flat() || setup_.ashore) return;  // A flat one lies at anchor.
  const Point carried = drift();
  const double speed_mps = injector_->active(Fault::MOTOR_STALL, time_s_) ? 0 : setup_.speed_mps;
  if (const double drift_mps = length_m(carried); drift_mps > 0 && drift_mps >= speed_mps)
    return move(carried * (step_s * (1 - speed_mps / drift_mps)), speed_mps * step_s, 0);
  if (speed_mps == 0) return;

  const bool is_steered = under_command && has_fix();
  if (goal_ && is_steered) step_s = turn_near_shore(step_s);
  if (step_s <= 0) return;
  way_mps_ = 0;
  const double held_s = goal_ && is_steered ? step_s - run_towards_goal(step_s, carried) : step_s;
  if (carried == Point{}) return;
  const double foreseen_mps =
      is_steered ? station_keeping_mps(forecast_.at(setup_.position), speed_mps) : 0;
  move({}, held_s * station_keeping_mps(carried, speed_mps), held_s * foreseen_mps);
}

double SimulatedHull::run_towards_goal(double step_s, Point carried) {
  const Point leg = *goal_ - gps_offset() - setup_.position;
  const double leg_m = length_m(leg);
  if (leg_m < 1e-6) return 0;
  const double turn_rad = std::remainder(angle_rad(leg) - heading_rad_, 2 * std::numbers::pi);
  const double most_rad = fleet_.turn_rate_dps() * std::numbers::pi / 180 * step_s;
  heading_rad_ = std::remainder(heading_rad_ + std::clamp(turn_rad, -most_rad, most_rad),
                                2 * std::numbers::pi);
  if (std::abs(turn_rad) >= most_rad) return 0;
  const double pivot_s = step_s * std::abs(turn_rad) / most_rad;
  log_fix(time_s_ + pivot_s);

  const Point course = leg * (1 / leg_m);
  const double ground_mps = ground_speed_mps(course, carried, setup_.speed_mps);
  const double run_s = std::min(leg_m / ground_mps, step_s - pivot_s);
  const double run_m = std::min(leg_m, ground_mps * run_s);
  if (run_m < leg_m) way_mps_ = ground_mps;
  move(course * run_m, run_m * std::max(1.0, setup_.speed_mps / ground_mps),
       run_m * effort(course, forecast_.at(setup_.position), setup_.speed_mps));
  log_fix(time_s_ + pivot_s + run_s);
  return run_s;
}

double SimulatedHull::turn_near_shore(double step_s) {
  constexpr double kTurnStepS = 0.2;
  const double near_m = workspace_.margin_m() / 2;
  const Handling handling{.cruise_mps = setup_.speed_mps,
                          .turn_rate_rad_s = fleet_.turn_rate_dps() * std::numbers::pi / 180};
  const double within_m = near_m + length_m(gps_offset());
  while (step_s > 0 && free_m_ < within_m) {
    free_m_ = workspace_.clearance_m(setup_.position);
    if (free_m_ >= within_m) break;
    const Motion before{setup_.position + gps_offset(), heading_rad_, way_mps_};
    // It steers by its fix, whether or not the danger is real.
    const double believed_m = workspace_.clearance_m(before.position);
    if (believed_m >= near_m) break;
    manoeuvre_ = setup_.helm(workspace_, handling, before, *goal_, manoeuvre_);
    // With no room its crew swings it round.
    if (manoeuvre_ == Manoeuvre::kSail || manoeuvre_ == Manoeuvre::kNoRoom) break;
    const double turn_s = std::min(step_s, kTurnStepS);
    const Motion after = turned(handling, before, *goal_, manoeuvre_, turn_s);
    heading_rad_ = after.heading_rad;
    way_mps_ = after.speed_mps;
    if (believed_m > 0 && workspace_.clearance_m(after.position) <= 0) turned_into_land_ = true;
    move(after.position - before.position, distance_m(before.position, after.position), 0);
    step_s -= turn_s;
    time_s_ += turn_s;
    log_fix(time_s_);
  }
  if (step_s > 0) manoeuvre_ = Manoeuvre::kSail;
  return step_s;
}

void SimulatedHull::move(Point displacement, double energy_m, double foreseen_m) {
  energy_m *= 1 + injector_->size(Fault::BATTERY_DRAIN, time_s_);
  if (energy_m > setup_.range_left_m) {
    displacement = displacement * (setup_.range_left_m / energy_m);
    energy_m = setup_.range_left_m;
  }
  setup_.range_left_m -= energy_m;
  const double moved_m = length_m(displacement);
  wasted_m_ += std::max(energy_m - foreseen_m, 0.0);

  // Hops no longer than the clearance cannot cross land, however thin.
  constexpr double kTouchM = 0.05;
  for (double left_m = moved_m; left_m > 0;) {
    if (free_m_ < left_m) free_m_ = workspace_.clearance_m(setup_.position);
    const double hop_m = std::min(left_m, std::max(free_m_, kTouchM));
    const Point next = setup_.position + displacement * (hop_m / moved_m);
    if (hop_m >= free_m_ && workspace_.clearance_m(next) < std::min(free_m_, kTouchM / 2)) {
      hit_land_ = true;
      return;
    }
    setup_.position = next;
    travelled_m_ += hop_m;
    if (fleet_.gps_denied()) reckon(hop_m);
    free_m_ -= hop_m;
    left_m -= hop_m;
  }
}

bool SimulatedHull::has_fix() const {
  return fleet_.gps_denied() || !injector_->active(Fault::GPS_LOSS, time_s_);
}

Point SimulatedHull::gps_offset() const {
  return fleet_.gps_denied() ? gps_error_ : gps_error_ + fault_vector(Fault::GPS_JUMP);
}

Point SimulatedHull::fault_vector(Fault::Kind kind) const {
  const auto fault = injector_->active(kind, time_s_);
  return fault ? vector_of(*fault) : Point{};
}

Point vector_of(const Fault& fault) {
  Rng rng(std::bit_cast<std::uint64_t>(fault.at_s()));
  return unit_vector(rng.uniform(0, 2 * std::numbers::pi)) * size_of(fault);
}

}  // namespace flotilla
