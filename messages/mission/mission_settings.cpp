#include "messages/mission/mission_settings.hpp"

#include <algorithm>

namespace flotilla {

Ground ground_of(const pb::Mission& mission) {
  return mission.has_sites() || mission.has_terrain() ? Ground::kLand : Ground::kWater;
}

MissionGoal mission_goal(const pb::Mission& mission) {
  MissionGoal goal{.must_return = mission.fleet().must_return(),
                   .stop_spacing_m = mission.stop_spacing_m(),
                   .focus = focus_of(mission)};
  if (mission.has_threshold()) goal.threshold = mission.threshold();
  if (mission.has_duration_s()) goal.duration_s = mission.duration_s();
  return goal;
}

DeadReckoning dead_reckoning(const pb::Mission& mission) {
  const pb::FleetSettings& fleet = mission.fleet();
  return {fleet.gps_denied() ? fleet.drift() : 0, mission.map().shore_margin_m()};
}

PlausibleRange plausible_range(const pb::Parameter& parameter) {
  PlausibleRange range;
  if (parameter.has_lowest()) range.lowest = parameter.lowest();
  if (parameter.has_highest()) range.highest = parameter.highest();
  return range;
}

SiteRoles site_roles(const Scenario& scenario) {
  const pb::SiteSettings& sites = scenario.mission.sites();
  const SiteShares shares{sites.fixed_share(), sites.calibration_share(), sites.held_out_share()};
  return draw_site_roles(scenario.area().sites().places(),
                         scenario.mission.fleet().boats() > 0 ? shares : SiteShares{},
                         scenario.mission.seed());
}

bool is_station(const pb::BoatSettings& boat) {
  return boat.kind() == pb::BoatSettings::FIXED || boat.kind() == pb::BoatSettings::CALIBRATION;
}

bool is_station(const pb::Mission& mission, const std::string& name) {
  return std::ranges::any_of(mission.boats(), [&](const pb::BoatSettings& boat) {
    return is_station(boat) && boat.name() == name;
  });
}

}  // namespace flotilla
