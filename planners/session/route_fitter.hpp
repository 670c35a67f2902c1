#pragma once

#include "core/planner.hpp"

namespace flotilla {

/// Fits routes to what one boat has left: range, time and stops.
class RouteFitter {
 public:
  /// Keeps references to the request and the boat.
  RouteFitter(const PlanRequest& request, const BoatView& boat, int most_stops);

  [[nodiscard]] const BoatView& boat() const { return boat_; }
  [[nodiscard]] const Workspace& workspace() const { return workspace_; }

  /// Whether the boat may make a stop, and can still get home.
  [[nodiscard]] bool can_work() const { return most_stops_ > 0 && spare_m() >= 0; }
  /// Whether it can also sail far enough for a new stop to be worth making.
  [[nodiscard]] bool can_move_on() const;
  /// How long it can wait where it is, and still be home by the end of the mission.
  [[nodiscard]] double spare_s() const;

  /// Takes each leg round obstacles, and cuts the route where range, time or stops run out.
  [[nodiscard]] FollowRoute fitted(const FollowRoute& wanted) const;
  /// Whether the route only does again what the boat has just done.
  [[nodiscard]] bool repeats(const FollowRoute& route) const;

 private:
  [[nodiscard]] double way_home_m(Point from) const;
  /// How far the boat can sail, by its range and by the time left once it has made `stops`.
  [[nodiscard]] double budget_m(int stops) const;
  [[nodiscard]] double spare_m() const { return budget_m(0) - way_home_m(boat_.position); }

  const MissionGoal& goal_;
  const BoatView& boat_;
  const Workspace& workspace_;
  double time_left_s_;
  int most_stops_;
};

}  // namespace flotilla
