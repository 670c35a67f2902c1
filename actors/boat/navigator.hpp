#pragma once

#include <deque>
#include <optional>

#include "core/behaviour.hpp"
#include "core/vehicle.hpp"
#include "core/water/workspace.hpp"

namespace flotilla {

/// Steers a vehicle to a place through water, leg by leg, whatever the order said.
class Navigator {
 public:
  Navigator(const Workspace& workspace, Vehicle& vehicle)
      : workspace_(workspace), vehicle_(vehicle) {}

  /// Call at every step with the same destination until it is reached.
  SteerProgress steer(Point position, Point destination, double mission_s);
  void halt();

  /// What is left of the current leg; zero when halted.
  [[nodiscard]] double leg_left_m() const { return leg_left_m_; }
  /// It has been trying to move for a minute or more, and has got no nearer.
  [[nodiscard]] bool stalled() const { return stalled_; }

 private:
  bool plot(Point from, Point destination);
  void watch_progress(double mission_s);

  const Workspace& workspace_;
  Vehicle& vehicle_;
  std::optional<Point> destination_;
  std::optional<Point> leg_start_;
  std::deque<Point> corners_;
  double leg_left_m_ = 0;
  std::optional<double> nearest_m_;  ///< The least that has been left of this leg,
  double nearest_at_s_ = 0;          ///< and when.
  bool stalled_ = false;
};

}  // namespace flotilla
