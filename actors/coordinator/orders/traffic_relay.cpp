#include "actors/coordinator/orders/traffic_relay.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "actors/runtime/traffic.hpp"
#include "messages/convert/convert.hpp"
#include "messages/mission/fleet_settings.hpp"

namespace flotilla {

TrafficRelay::TrafficRelay(const pb::Mission& mission)
    : rule_(separation_rule(mission)),
      lease_s_(mission.link().lease_s()),
      lease_heartbeats_(lease_s_ / mission.link().heartbeat_s()),
      places_(rule_.hearing_m) {}

void TrafficRelay::update(const Member& member, double time_s) {
  const pb::Report& report = member.report();
  if (rule_.keep_m == 0 || !report.has_position()) return;
  const auto [found, is_new] = contacts_.try_emplace(&member);
  Contact& contact = found->second;
  if (is_new || contact.channel != report.transponder_channel()) {
    if (!is_new && --channels_[contact.channel] == 0) channels_.erase(contact.channel);
    contact.channel = report.transponder_channel();
    ++channels_[contact.channel];
  }
  const Point position = from_message(report.position());
  if (is_new || report.ashore() ||
      distance_m(position, contact.still_at) > rule_.still_within_m()) {
    contact.still_at = position;
    contact.still_since_s = time_s;
  }
  places_.move(&contact, contact.position, position);
  contact.position = position;
  contact.heard_s = time_s;
  contact.ashore = report.ashore();
  const bool is_lying = report.phase() == pb::Report::HOME ||
                        (report.phase() == pb::Report::STRANDED && report.task_done());
  constexpr double kLongAgoS = 3600;  // One that is home is staying, so nobody should wait for it.
  if (report.phase() == pb::Report::HOME) contact.still_since_s = time_s - kLongAgoS;
  contact.speed_mps = is_lying ? 0 : report.speed_mps();
}

/// A boat with leave to launch is an obstacle to others, so it must not be left unable to use it.
/// The room from one that is moving is therefore more than a boat itself asks. From one that is
/// lying still it is less, so that the boat finds its dock blocked, and says so.
double TrafficRelay::launch_room_m(const pb::Neighbour& other, double heartbeat_s) const {
  constexpr double kHeartbeatsToHear = 3;  // Of the launch, and to stop.
  const double unaware_s = other.age_s() + kHeartbeatsToHear * heartbeat_s;
  if (other.still_s() > kLyingS)
    return rule_.keep_m + other.speed_mps() * std::min(unaware_s, lease_s_);
  return 2 * (rule_.keep_m + other.speed_mps() * std::min(unaware_s, 2 * lease_s_));
}

void TrafficRelay::advise(const Member& member, double time_s, double heartbeat_s,
                          pb::Order& order) {
  constexpr std::size_t kMaxNeighbours = 32;
  const auto found = is_needed() ? contacts_.find(&member) : contacts_.end();
  if (found == contacts_.end()) return;
  Contact& own = found->second;
  std::vector<std::pair<double, const Contact*>> near;
  places_.for_each_near(*own.position, [&](const Contact* other) {
    const bool is_heard_directly = own.channel != 0 && other->channel == own.channel;
    const bool is_afloat = !other->ashore || time_s < other->cleared_until_s;
    if (other == &own || is_heard_directly || !is_afloat) return;
    const double apart_m = distance_m(*other->position, *own.position);
    if (apart_m <= rule_.hearing_m) near.emplace_back(apart_m, other);
  });
  const auto last =
      near.begin() + static_cast<std::ptrdiff_t>(std::min(near.size(), kMaxNeighbours));
  std::ranges::partial_sort(near, last, {}, &decltype(near)::value_type::first);

  bool has_room = true;
  for (const auto& [apart_m, other] : std::span(near.begin(), last)) {
    pb::Neighbour& neighbour = *order.add_neighbours();
    *neighbour.mutable_position() = to_message(*other->position);
    neighbour.set_age_s(std::max(time_s - other->heard_s, 0.0));
    neighbour.set_speed_mps(other->speed_mps);
    neighbour.set_still_s(std::max(time_s - other->still_since_s, 0.0));
    has_room = has_room && apart_m > launch_room_m(neighbour, heartbeat_s);
  }
  if (!own.ashore) return;
  if (has_room && member.has_work()) {
    own.cleared_until_s = time_s + (lease_heartbeats_ + 1) * heartbeat_s;
  } else {
    order.set_stay_ashore(true);
  }
}

}  // namespace flotilla
