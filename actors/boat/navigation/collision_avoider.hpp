#pragma once

#include <deque>
#include <optional>
#include <span>

#include "core/mission/separation.hpp"
#include "core/rng.hpp"

namespace flotilla {

/// A boat on its way somewhere, with others near.
struct Encounter {
  const Workspace& workspace;
  Point position;
  const std::deque<Point>& corners;  ///< The rest of its route.
  std::span<const Neighbour> neighbours;
  double time_s = 0;
  double still_s = 0;
  SeparationRule rule;
  double range_left_m = HUGE_VAL;  ///< All of it, with the reserve.
};

struct Avoidance {
  enum class Kind {
    kCarryOn,  ///< To the next corner, but no further than `run_m`.
    kDivert,   ///< To `goal`.
    kWait,
    kNearEnough,  ///< Another boat is staying at the destination, so this place must do.
  };
  Kind kind = Kind::kWait;
  double run_m = HUGE_VAL;
  Point goal = {};
};

/// The rules of the road, which keep traffic moving. They choose among moves, and safety does not
/// rest on them: the navigator cuts every move to its free run.
///
/// A boat whose way is blocked closes up and waits, which settles most meetings. Then it goes
/// round, keeping right. Where there is no room to, the boat that is nearer home presses on, and
/// the other backs off. At a dock the nearest lands first. Waiting costs no range, so a boat that
/// has little to spare on its way home waits longer before it goes out of its way.
class CollisionAvoider {
 public:
  CollisionAvoider(Point home, Rng rng) : home_(home), rng_(rng) {}

  Avoidance decide(const Encounter& encounter);
  /// The boat has stopped trying to get anywhere, or is alone again.
  void reset();
  /// It was for a destination or a chart that the boat no longer has.
  void drop_detour() { detour_.clear(); }
  /// It has been held up for so long that its way must count as closed.
  [[nodiscard]] bool is_trapped() const { return is_trapped_; }

 private:
  [[nodiscard]] bool is_homeward(const Encounter& encounter) const {
    return encounter.corners.back() == home_;
  }
  /// The first place along the route that is beyond the look-ahead and beyond every neighbour.
  [[nodiscard]] Path way_ahead(const Encounter& encounter) const;
  /// How far it may go towards the dock before it must let a nearer boat land.
  [[nodiscard]] double run_in_turn_m(const Encounter& encounter) const;
  [[nodiscard]] double run_ahead_m(const Encounter& encounter) const;
  /// How far it may go before it is at waiting distance from a boat ahead.
  [[nodiscard]] double run_to_queue_m(const Encounter& encounter) const;
  [[nodiscard]] bool is_near_enough(const Encounter& encounter) const;
  [[nodiscard]] double patience_s(const Encounter& encounter, const Neighbour& blocker) const;
  /// How much it may add to its way, having been held up for that long.
  [[nodiscard]] double affordable_m(const Encounter& encounter, double held_s) const;
  [[nodiscard]] bool stands_on(const Encounter& encounter, const Neighbour& other) const;

  std::optional<Avoidance> follow_detour(const Encounter& encounter);
  /// `blocker` is null if it only waits its turn.
  Avoidance when_held_up(const Encounter& encounter, const Neighbour* blocker, Point target);

  SeparationRule rule_;  ///< Of the latest encounter.
  Point home_;
  Rng rng_;
  std::deque<Point> detour_;
  std::optional<double> held_since_s_;
  double next_search_s_ = -HUGE_VAL;
  bool has_no_detour_ = false;
  double contested_until_s_ = -HUGE_VAL;  ///< It has lately pressed on or backed off.
  std::optional<double> role_swap_s_;
  bool swaps_role_ = false;
  bool is_trapped_ = false;
};

}  // namespace flotilla
