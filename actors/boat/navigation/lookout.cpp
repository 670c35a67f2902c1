#include "actors/boat/navigation/lookout.hpp"

#include <algorithm>
#include <utility>

#include "actors/runtime/timing.hpp"
#include "actors/runtime/traffic.hpp"
#include "messages/convert/convert.hpp"
#include "messages/mission/fleet_settings.hpp"

namespace flotilla {
namespace {

constexpr double kBlockingS = 600;

}  // namespace

Lookout::Lookout(const pb::Mission& mission, std::shared_ptr<Transponder> transponder)
    : mission_rule_(separation_rule(mission)),
      rule_(mission_rule_),
      transponder_(rule_.keep_m > 0 ? std::move(transponder) : nullptr),
      lease_s_(mission.link().lease_s()),
      step_s_(mission.link().heartbeat_s()),
      watchdog_s_(Timing(mission.link(), 1).watchdog_s()) {}

void Lookout::handle_order(const pb::Order& order, double asked_s, double heartbeat_s) {
  relayed_ = order.neighbours();
  relayed_s_ = asked_s;
  // The part of their uncertainty that is always there goes into the rule, so that boats also
  // queue and give way at distances which allow for it.
  rule_ = mission_rule_;
  for (const pb::Neighbour& other : relayed_)
    rule_.keep_m =
        std::max(rule_.keep_m, mission_rule_.keep_m + other.speed_mps() * (watchdog_s_ + step_s_));
  // As long as a lease, which any link that can carry orders must allow for.
  may_launch_until_s_ =
      order.stay_ashore() ? -HUGE_VAL : asked_s + heartbeat_s * lease_s_ / step_s_;
}

void Lookout::begin_step(Point position, double time_s) {
  position_ = position;
  time_s_ = time_s;
  has_looked_ = false;
  if (still_at_ && distance_m(position, *still_at_) <= mission_rule_.still_within_m()) return;
  still_at_ = position;
  still_since_s_ = time_s;
}

void Lookout::announce(std::optional<double> uncertainty_m) {
  if (!uncertainty_m) still_since_s_ = time_s_;
  if (!transponder_) return;
  transponder_->announce(uncertainty_m
                             ? std::optional(Neighbour{position_, *uncertainty_m, still_s()})
                             : std::nullopt);
}

std::span<const Neighbour> Lookout::neighbours() {
  if (std::exchange(has_looked_, true)) return neighbours_;
  neighbours_.clear();
  if (transponder_) transponder_->listen(position_, neighbours_);
  add_relayed();
  most_neighbours_ = std::max(most_neighbours_, neighbours_.size());
  std::ranges::stable_sort(neighbours_, {}, [&](const Neighbour& other) {
    return dot(other.position - position_, other.position - position_);
  });
  return neighbours_;
}

void Lookout::add_relayed() {
  const double since_s = std::max(time_s_ - relayed_s_, 0.0);
  for (const pb::Neighbour& other : relayed_) {
    // Long out of contact, only those that were lying still can be anywhere near where they were.
    if (since_s > kBlockingS && other.still_s() < kLyingS) continue;
    // One that is not heard stops when its lease ends.
    const double age_s = other.age_s() + since_s;
    neighbours_.push_back(
        {from_message(other.position()),
         other.speed_mps() * std::max(std::min(age_s, lease_s_) - step_s_, step_s_),
         other.still_s() + since_s});
  }
}

bool Lookout::has_room_to_launch() {
  constexpr double kRoomInKeeps = 1.5;  // So that the boat ahead is free to turn.
  return std::ranges::none_of(neighbours(), [&](const Neighbour& other) {
    const double room_m = rule_.keep_m * (other.still_s > kLyingS ? 1 : kRoomInKeeps);
    return distance_m(other.position, position_) <= room_m + other.uncertainty_m;
  });
}

bool Lookout::claim_dock() {
  if (rule_.keep_m == 0) return true;
  if (time_s_ > may_launch_until_s_ || !has_room_to_launch()) return false;
  // It looks again once it can be heard, or two on different threads could both find room.
  announce(0);
  has_looked_ = false;
  return has_room_to_launch();
}

bool Lookout::is_dock_blocked() {
  return std::ranges::any_of(neighbours(), [&](const Neighbour& other) {
    return other.still_s > kBlockingS &&
           distance_m(other.position, position_) <= rule_.keep_m + other.uncertainty_m;
  });
}

}  // namespace flotilla
