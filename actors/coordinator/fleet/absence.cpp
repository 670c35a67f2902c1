#include "actors/coordinator/fleet/absence.hpp"

#include <algorithm>

#include "messages/convert/convert.hpp"
#include "messages/mission/fleet_boats.hpp"
#include "messages/mission/fleet_settings.hpp"

namespace flotilla {
namespace {

/// For turns, other boats and a drift that was not forecast.
constexpr double kTimeAllowance = 1.5;
constexpr double kStopAllowanceS = 20;

}  // namespace

double absence_s(const pb::Member& member, const Scenario& scenario) {
  const pb::Task& task = member.task();
  const std::optional<Disc> reach = radio_reach(scenario);
  if (!reach || !(task.has_route() || task.has_retire())) return 0;
  Path way = {from_message(member.report().position())};
  for (const pb::Task::Waypoint& waypoint : task.route().waypoints())
    way.push_back(from_message(waypoint.position()));
  const double stops_s =
      task.route().waypoints_size() * (scenario.mission.fleet().dwell_s() + kStopAllowanceS);
  if (task.has_retire() || !reach->contains(way.back())) {
    const Point home = from_message(member.report().home());
    const Path back =
        scenario.workspace_of(member.name()).route(way.back(), home).value_or(Path{home});
    way.insert(way.end(), back.begin(), back.end());
  }
  // The reach is a disc, so a leg between two places in it stays in it.
  if (std::ranges::all_of(way, [&](Point place) { return reach->contains(place); })) return 0;
  const double speed_mps = member.report().speed_mps();
  return kTimeAllowance * scenario.geography.drift->cost_m(way, speed_mps) / speed_mps + stops_s;
}

double longest_sortie_s(const pb::Mission& mission) {
  if (!mission.radio().has_range_m()) return 0;
  double longest_s = mission.fleet().range_m() / mission.fleet().speed_mps();
  for (const pb::BoatSettings& listed : mission.boats()) {
    const pb::BoatSettings boat = with_fleet_defaults(listed, mission.fleet());
    longest_s = std::max(longest_s, boat.range_m() / boat.speed_mps());
  }
  return kTimeAllowance * longest_s;
}

double longest_return_s(const pb::Member& member, const Scenario& scenario) {
  if (!scenario.mission.radio().has_range_m() || member.report().ashore()) return 0;
  return kTimeAllowance * std::max(member.report().range_left_m(), 0.0) /
         member.report().speed_mps();
}

}  // namespace flotilla
