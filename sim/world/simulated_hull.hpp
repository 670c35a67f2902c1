#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/mission/track_thinner.hpp"
#include "core/vehicle.hpp"
#include "core/water/handling.hpp"
#include "sim/faults/fault_injector.hpp"

namespace flotilla {

/// A differential-drive hull with its autopilot. It pivots, then runs straight for where its
/// GPS says that the goal is, crabbing into wind and current. Land stops it. In the shoreward half
/// of the margin, where a metre matters, it has a real boat's turning circle and inertia. With GPS
/// denied it reckons its way over the ground, as with a Doppler log and a compass.
class SimulatedHull final : public Vehicle {
 public:
  using ChooseManoeuvre = decltype(&choose_manoeuvre);

  struct Setup {
    Point home;
    Point position;
    double speed_mps = 0;
    double full_range_m = 0;
    double range_left_m = 0;
    std::string vehicle = {};  ///< Whose workspace it runs aground outside of.
    bool ashore = false;
    ChooseManoeuvre helm = choose_manoeuvre;  ///< That of the real autopilot's driver.
  };

  SimulatedHull(const Setup& setup, std::shared_ptr<FaultInjector> injector, Rng rng);

  VehicleState state() override;
  void go_to(Point goal) override { goal_ = goal; }
  void halt() override { goal_.reset(); }
  [[nodiscard]] double poll_period_s() const override;
  [[nodiscard]] double arrival_radius_m() const override;
  void launch() override { set_ashore(false); }
  void haul_out() override { set_ashore(true); }
  void recharge() override;
  std::vector<TrackFix> true_track(double after_s, bool to_now) override;

  /// Brings it up to the present without feeding its watchdog.
  void catch_up();
  [[nodiscard]] Point true_position() const { return setup_.position; }
  [[nodiscard]] double travelled_m() const { return travelled_m_; }
  [[nodiscard]] Point home() const { return setup_.home; }
  [[nodiscard]] bool has_hit_land() const { return hit_land_; }
  /// A turn of its own choosing took its fix onto land. No fault excuses that.
  [[nodiscard]] bool has_turned_into_land() const { return turned_into_land_; }
  [[nodiscard]] bool is_ashore() const { return setup_.ashore; }
  /// Battery used beyond what its boat could have foreseen, as a share of a full one.
  [[nodiscard]] double wasted_share() const { return wasted_m_ / setup_.full_range_m; }
  [[nodiscard]] bool is_flat() const { return setup_.range_left_m <= 0; }

 private:
  void advance(double step_s, bool under_command);
  /// Returns for how long it was making way.
  double run_towards_goal(double step_s, Point carried);
  /// Makes any sharp turn that is due close to land. Returns what is left of the step.
  double turn_near_shore(double step_s);
  /// `foreseen_m` is the part of the energy that the forecast accounts for.
  void move(Point displacement, double energy_m, double foreseen_m);
  void set_ashore(bool ashore);
  void log_fix(double time_s);
  [[nodiscard]] Point drift() const;
  void wander(double step_s);
  void reckon(double moved_m);
  [[nodiscard]] bool has_fix() const;
  [[nodiscard]] Point gps_offset() const;
  [[nodiscard]] Point fault_vector(pb::Fault::Kind kind) const;

  Setup setup_;
  std::shared_ptr<FaultInjector> injector_;
  const pb::FleetSettings& fleet_;
  const Workspace& workspace_;
  const Drift& forecast_;
  Rng rng_;
  TrackThinner thinner_;
  std::vector<TrackFix> track_;  ///< It outlives the boat's program, as an autopilot's log does.
  double time_s_;
  double watchdog_ends_s_ = 0;
  std::optional<Point> goal_;
  double heading_rad_ = 0;
  double way_mps_ = 0;
  Manoeuvre manoeuvre_ = Manoeuvre::kSail;
  Point gps_error_;  ///< Or that of dead reckoning.
  std::optional<double> drift_rad_;
  double travelled_m_ = 0;
  double wasted_m_ = 0;
  double free_m_ = 0;  ///< It can surely go this far without meeting land.
  int swaps_ = 0;
  bool hit_land_ = false;
  bool turned_into_land_ = false;
};

/// A current or a GPS jump. The direction comes from the fault's start, so that every boat meets
/// the same one.
Point vector_of(const pb::Fault& fault);

}  // namespace flotilla
