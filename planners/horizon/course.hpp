#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/planner.hpp"

namespace flotilla::horizon {

/// What one boat may spend on the part of its mission that is planned.
struct Allowance {
  std::size_t stops = 0;
  double length_m = 0;
  /// How much of the way home from the last stop counts against `length_m`: all of it when the plan
  /// reaches the end of the mission, and none when the boat need not return.
  double home_share = 0;
};

/// One boat's stops in order, joined by legs that go round land. Leg i ends at stop i, and the leg
/// after the last stop leads home.
class Course {
 public:
  /// Keeps references to the water and the boat. The stops must be in the boat's part of the water.
  Course(const WaterMap& water, const BoatView& boat, Allowance allowance, const Path& stops);

  [[nodiscard]] const BoatView& boat() const { return *boat_; }
  [[nodiscard]] const Allowance& allowance() const { return allowance_; }
  [[nodiscard]] std::span<const Point> stops() const {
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
  /// Negative when the course is too long.
  [[nodiscard]] double spare_m() const { return allowance_.length_m - length_m(points_); }

  void insert(std::size_t leg, Point stop);
  /// Drops the stop that is nearest to the point before it.
  void drop_closest();
  /// Shortens the course by reversing stretches of it (Croes, 1958).
  void untangle();
  /// Moves the stops as near to `wanted` as the allowance and the shore permit.
  void move_towards(std::span<const Point> wanted);
  /// From now on the first stop stays where it is, and first.
  void pin_first() { pinned_ = 1; }

 private:
  [[nodiscard]] double leg_m(const Path& points, std::size_t leg) const;
  [[nodiscard]] double length_m(const Path& points) const;
  [[nodiscard]] Path contracted(const Path& wanted, const Path& shape, double tension_m) const;
  [[nodiscard]] Path within_allowance(const Path& wanted) const;
  [[nodiscard]] Point slid(Point from, Point to) const;
  bool reverse_if_shorter(std::size_t first_leg, std::size_t last_leg);
  void route(std::size_t leg);
  void pull_taut(std::size_t leg);

  const WaterMap* water_;
  const BoatView* boat_;
  Allowance allowance_;
  int part_;
  Path points_;              ///< The boat, its stops, and its home.
  std::vector<Path> bends_;  ///< For each leg, the corners of land that it rounds.
  std::size_t pinned_ = 0;
};

using Courses = std::vector<Course>;

/// Every stop, course by course.
Path stops_of(const Courses& courses);

}  // namespace flotilla::horizon
