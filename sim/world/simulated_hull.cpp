#include "sim/world/simulated_hull.hpp"

#include <bit>
#include <numbers>

#include "actors/runtime/machine.hpp"
#include "messages/faults.hpp"

namespace flotilla {

using pb::Fault;

SimulatedHull::SimulatedHull(const Setup& setup, std::shared_ptr<FaultInjector> injector, Rng rng)
    : setup_(setup),
      injector_(std::move(injector)),
      fleet_(injector_->world.scenario->mission.fleet()),
      workspace_(injector_->world.scenario->workspace_of(setup.vehicle)),
      rng_(rng),
      time_s_(injector_->world.time_s()),
      swaps_(injector_->count_begun(Fault::BATTERY_SWAP, time_s_ - 1)) {}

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
      distance_m(moored, setup_.home) < 6 * arrival_radius_m() &&
      injector_->active(Fault::BATTERY_SWAP, time_s_)) {
    swaps_ = swaps;
    setup_.range_left_m = setup_.full_range_m;
    if (fleet_.gps_denied()) gps_error_ = {};
  }
  VehicleState state{.heading_rad = heading_rad_,
                     .travelled_m = travelled_m_,
                     .range_left_m = setup_.range_left_m,
                     .true_position = setup_.position};
  if (has_fix()) state.position = setup_.position + gps_offset();
  if (fleet_.gps_denied()) {
    const double east = rng_.normal();
    state.ranged_position =
        setup_.position + Point{east, rng_.normal()} * (fleet_.ranging_error_m() / 2);
  }
  return state;
}

void SimulatedHull::catch_up() {
  constexpr double kFaultStepS = 2;
  const double now_s = injector_->world.time_s();
  while (time_s_ < now_s) {
    const bool under_command = time_s_ < watchdog_ends_s_;
    double until_s = under_command ? std::min(now_s, watchdog_ends_s_) : now_s;
    if (injector_->any()) {
      const bool moving = under_command || injector_->active(Fault::CURRENT, time_s_);
      until_s = std::min(
          {until_s, injector_->next_change_s(time_s_), moving ? time_s_ + kFaultStepS : kNever});
    }
    advance(until_s - time_s_, under_command);
    time_s_ = until_s;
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
  if (is_flat()) return;  // It lies at anchor.
  const Point current = fault_vector(Fault::CURRENT);
  const double speed_mps = injector_->active(Fault::MOTOR_STALL, time_s_) ? 0 : setup_.speed_mps;
  if (const double current_mps = length_m(current); current_mps > 0 && current_mps >= speed_mps) {
    return move(current * (step_s * (1 - speed_mps / current_mps)), speed_mps * step_s);
  }
  if (!goal_ || !under_command || speed_mps == 0 || !has_fix()) return;

  const Point leg = *goal_ - gps_offset() - setup_.position;
  const double leg_m = length_m(leg);
  if (leg_m < 1e-6) return;
  const double turn_rad = std::remainder(angle_rad(leg) - heading_rad_, 2 * std::numbers::pi);
  const double most_rad = fleet_.turn_rate_dps() * std::numbers::pi / 180 * step_s;
  heading_rad_ = std::remainder(heading_rad_ + std::clamp(turn_rad, -most_rad, most_rad),
                                2 * std::numbers::pi);
  if (std::abs(turn_rad) >= most_rad) return;

  const Point course = leg * (1 / leg_m);
  const double abeam_mps = cross(course, current);
  const double ground_mps = dot(course, current) +
                            std::sqrt(std::max(speed_mps * speed_mps - abeam_mps * abeam_mps, 0.0));
  if (ground_mps <= 0) return move({}, speed_mps * step_s);  // The current just matches it.
  const double run_m = std::min(leg_m, ground_mps * step_s * (1 - std::abs(turn_rad) / most_rad));
  // A fair current earns nothing back: the range is a budget of distance too.
  move(course * run_m, run_m * std::max(1.0, speed_mps / ground_mps));
}

void SimulatedHull::move(Point displacement, double energy_m) {
  energy_m *= 1 + injector_->size(Fault::BATTERY_DRAIN, time_s_);
  if (energy_m > setup_.range_left_m) {
    displacement = displacement * (setup_.range_left_m / energy_m);
    energy_m = setup_.range_left_m;
  }
  setup_.range_left_m -= energy_m;
  const double moved_m = length_m(displacement);
  wasted_m_ += std::max(energy_m - moved_m, 0.0);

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

/// The direction comes from the fault's start, so that every boat meets the same current.
Point SimulatedHull::fault_vector(Fault::Kind kind) const {
  const auto fault = injector_->active(kind, time_s_);
  if (!fault) return {};
  return unit_vector(
             Rng(std::bit_cast<std::uint64_t>(fault->at_s())).uniform(0, 2 * std::numbers::pi)) *
         size_of(*fault);
}

}  // namespace flotilla
