#pragma once

// A mission's settings, as the core types that apply them.

#include <string>

#include "core/mission/dead_reckoning.hpp"
#include "core/mission/plausibility.hpp"
#include "core/mission/site_roles.hpp"
#include "core/planner.hpp"
#include "messages/mission/scenario.hpp"

namespace flotilla {

enum class Ground { kWater, kLand };

/// Only sites or terrain make it land. A lake may have covariates, and areas for single boats, too.
Ground ground_of(const pb::Mission& mission);

MissionGoal mission_goal(const pb::Mission& mission);
DeadReckoning dead_reckoning(const pb::Mission& mission);
PlausibleRange plausible_range(const pb::Parameter& parameter);
/// With no simulated fleet, all sites are candidates.
SiteRoles site_roles(const Scenario& scenario);

/// Whether it is a fixed or a calibration sensor, which stays at its launch.
bool is_station(const pb::BoatSettings& boat);
bool is_station(const pb::Mission& mission, const std::string& name);

}  // namespace flotilla
