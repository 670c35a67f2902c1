#pragma once

#include <map>
#include <optional>
#include <unordered_map>

#include "actors/coordinator/fleet/member.hpp"
#include "core/mission/moving_points.hpp"
#include "core/mission/separation.hpp"

namespace flotilla {

/// Tells each boat where the boats are that it cannot hear directly, and takes their launches in
/// turn. It costs next to nothing while the whole fleet shares a transponder channel.
class TrafficRelay {
 public:
  explicit TrafficRelay(const pb::Mission& mission);

  /// Call with each report of a member. Times are mission time.
  void update(const Member& member, double time_s);
  /// Fills in the order's neighbours and `stay_ashore`.
  void advise(const Member& member, double time_s, double heartbeat_s, pb::Order& order);

 private:
  struct Contact {
    std::uint64_t channel = 0;
    std::optional<Point> position = {};
    double heard_s = 0;
    double speed_mps = 0;  ///< Zero if it is going nowhere without a new order.
    bool ashore = false;
    double cleared_until_s = -HUGE_VAL;  ///< Until then it may launch, and so counts as afloat.
    Point still_at = {};
    double still_since_s = 0;
  };

  [[nodiscard]] double launch_room_m(const pb::Neighbour& other, double heartbeat_s) const;
  [[nodiscard]] bool is_needed() const { return channels_.size() > 1 || channels_.contains(0); }

  SeparationRule rule_;
  double lease_s_;
  double lease_heartbeats_;  ///< For which a boat may act on leave to launch.
  std::unordered_map<const Member*, Contact> contacts_;
  std::map<std::uint64_t, std::size_t> channels_;  ///< How many boats are on each; 0 is none.
  MovingPoints<const Contact*> places_;
};

}  // namespace flotilla
