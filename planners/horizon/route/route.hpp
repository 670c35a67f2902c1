#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "core/planner.hpp"

namespace flotilla::horizon {

/// What one boat may spend on the part of its mission that is planned.
struct Allowance {
  std::size_t waypoints = 0;
  double length_m = 0;
  /// How much of the way home from the last waypoint counts against `length_m`: all of it when the
  /// plan reaches the end of the mission, and none when the boat need not return.
  double home_share = 0;
};

/// One boat's waypoints in order, joined by legs that go round land. Leg i ends at waypoint i, and
/// the leg after the last waypoint leads home.
class Route {
 public:
  struct Detour {
    std::size_t leg = 0;
    double extra_m = HUGE_VAL;
  };

  /// Keeps a reference to the water. The waypoints must be in the boat's part of it.
  Route(const WaterMap& water, const BoatView& boat, Allowance allowance, const Path& waypoints);

  [[nodiscard]] const Allowance& allowance() const { return allowance_; }
  [[nodiscard]] std::span<const Point> waypoints() const {
    return std::span(points_).subspan(1, points_.size() - 2);
  }
  [[nodiscard]] Point leg_start(std::size_t leg) const { return points_[leg]; }
  [[nodiscard]] Point leg_end(std::size_t leg) const { return points_[leg + 1]; }
  [[nodiscard]] Path leg_path(std::size_t leg) const;
  [[nodiscard]] double leg_m(std::size_t leg) const { return leg_m(points_, leg); }
  /// How much of the leg counts against the allowance.
  [[nodiscard]] double leg_share(std::size_t leg) const {
    return leg + 1 == bends_.size() ? allowance_.home_share : 1;
  }
  /// Negative when the route is too long.
  [[nodiscard]] double spare_m() const { return allowance_.length_m - length_m(points_); }
  /// The leg that passes `place` at the least cost if no land is in the way.
  [[nodiscard]] Detour cheapest_detour(Point place) const;

  void insert(std::size_t leg, Point waypoint);
  void erase(std::size_t waypoint);
  /// Shortens the route by reversing stretches of it (Croes, 1958).
  void two_opt();
  /// Moves the waypoints as near to `wanted` as the allowance and the shore permit. Routing is
  /// dear, so each leg keeps its bends until `pull_taut`.
  void move_towards(std::span<const Point> wanted);
  /// Makes every leg a short way through water again.
  void pull_taut();

 private:
  [[nodiscard]] double leg_m(const Path& points, std::size_t leg) const;
  [[nodiscard]] double length_m(const Path& points) const;
  [[nodiscard]] Path contracted(const Path& wanted, const Path& shape, double tension_m) const;
  [[nodiscard]] Path within_allowance(const Path& wanted) const;
  [[nodiscard]] Point slid(Point from, Point to) const;
  bool reverse_if_shorter(std::size_t first_leg, std::size_t last_leg);
  void find_way(std::size_t leg);
  void pull_taut(std::size_t leg);

  const WaterMap* water_;
  Allowance allowance_;
  int part_;
  Path points_;              ///< The boat, its waypoints, and its home.
  std::vector<Path> bends_;  ///< For each leg, the corners of land that it rounds.
};

}  // namespace flotilla::horizon
