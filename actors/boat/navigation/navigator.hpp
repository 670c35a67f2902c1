#pragma once

#include <deque>
#include <optional>

#include "actors/boat/navigation/collision_avoider.hpp"
#include "actors/boat/navigation/lookout.hpp"
#include "core/behaviour.hpp"
#include "core/vehicle.hpp"

namespace flotilla {

/// Steers a vehicle to a place through water and clear of other boats, whatever the order said.
class Navigator {
 public:
  /// What holds at one step.
  struct Conditions {
    bool ashore = false;
    double speed_mps = 1;   ///< The most that it makes over the ground.
    double watchdog_s = 0;  ///< In mission time: how long it carries on if this step is the last.
    double range_left_m = HUGE_VAL;
  };

  Navigator(const Workspace& workspace, Vehicle& vehicle, Lookout& lookout, Point home, Rng rng)
      : workspace_(&workspace), vehicle_(vehicle), lookout_(lookout), avoider_(home, rng) {}

  [[nodiscard]] const Workspace& workspace() const { return *workspace_; }
  void set_workspace(const Workspace& workspace);

  void begin_step(const Conditions& conditions);
  /// Call at every step with the same destination until it is reached. It launches a boat that is
  /// ashore, once there is room.
  SteerProgress steer(Point position, Point destination, double mission_s);
  void halt();
  /// The boat is out of the water until it is next steered.
  void haul_out();
  /// Steers on if nobody has at this step, and tells other boats where this one may be.
  void end_step(Point position, double mission_s);

  [[nodiscard]] bool is_ashore() const { return conditions_.ashore; }
  /// How far it is to the vehicle's goal, while under way.
  [[nodiscard]] double run_left_m() const { return run_left_m_; }
  /// It wants to move, and must wait for another boat.
  [[nodiscard]] bool is_held_up() const { return is_held_up_; }
  /// It has been trying to move for a minute or more, and has got no nearer. Only progress ends
  /// that.
  [[nodiscard]] bool stalled() const { return stalled_; }
  [[nodiscard]] bool is_trapped() const { return avoider_.is_trapped(); }

 private:
  bool plot(Point from, Point destination);
  SteerProgress follow_leg(Point position, double mission_s);
  /// No further than `run_m`, nor than is free of other boats.
  void head_for(Point position, Point goal, double run_m);
  void stop_vehicle();
  void watch_progress(double leg_left_m, double mission_s);

  const Workspace* workspace_;
  Vehicle& vehicle_;
  Lookout& lookout_;
  CollisionAvoider avoider_;
  Conditions conditions_;
  bool has_steered_ = false;
  std::optional<Point> destination_;
  bool is_plotted_ = false;
  std::optional<Point> leg_start_;
  std::deque<Point> corners_;
  std::optional<Point> goal_;  ///< The vehicle's.
  std::optional<Point> diversion_;
  double run_left_m_ = 0;
  bool is_held_up_ = false;
  std::optional<double> nearest_m_;  ///< The least that has been left of this leg,
  double nearest_at_s_ = 0;          ///< and when.
  bool stalled_ = false;
};

}  // namespace flotilla
