#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/mission/separation.hpp"
#include "messages/fleet.pb.h"

namespace flotilla {

/// What a boat knows of the boats around it, from its transponder and from the coordinator.
class Lookout {
 public:
  /// `transponder` may be null.
  Lookout(const pb::Mission& mission, std::shared_ptr<Transponder> transponder);

  /// Wider than the mission's among boats that are heard of late, through the coordinator.
  [[nodiscard]] const SeparationRule& rule() const { return rule_; }
  [[nodiscard]] std::uint64_t channel() const { return transponder_ ? transponder_->channel() : 0; }

  /// Takes the neighbours in an order that answers a heartbeat of that mission time.
  void handle_order(const pb::Order& order, double asked_s, double heartbeat_s);
  /// Call at the start of each step.
  void begin_step(Point position, double time_s);
  /// Tells others where the boat is, and how far it may go unheard. None means ashore.
  void announce(std::optional<double> uncertainty_m);

  /// Nearest first.
  std::span<const Neighbour> neighbours();
  /// That it has known of at once.
  [[nodiscard]] std::size_t most_neighbours() const { return most_neighbours_; }
  /// How long this boat has been where it is.
  [[nodiscard]] double still_s() const { return time_s_ - still_since_s_; }

  /// Takes its place on the water, if there is room at the dock.
  bool claim_dock();
  /// A boat has lain at the dock for so long that it is not going to leave.
  bool is_dock_blocked();

 private:
  bool has_room_to_launch();
  void add_relayed();

  SeparationRule mission_rule_;
  SeparationRule rule_;
  std::shared_ptr<Transponder> transponder_;
  double lease_s_;
  double step_s_;
  double watchdog_s_;
  google::protobuf::RepeatedPtrField<pb::Neighbour> relayed_;
  double relayed_s_ = 0;
  double may_launch_until_s_ = -HUGE_VAL;

  Point position_;
  double time_s_ = 0;
  std::optional<Point> still_at_;
  double still_since_s_ = 0;
  std::vector<Neighbour> neighbours_;
  std::size_t most_neighbours_ = 0;
  bool has_looked_ = false;
};

}  // namespace flotilla
