#pragma once

#include <string>

#include "app/outputs/mission_outputs.hpp"
#include "app/verdict/verdict.hpp"
#include "core/water/launches.hpp"

namespace flotilla {

/// What the maps show and how good they are, then what the fleet did.
Summary summary_of(const MissionResults& results, UnreachedWater unreached);

/// Adds a line for each check. If any failed, that becomes the answer.
void add_verdict(const Verdict& verdict, Summary& summary);

/// Where a survey of sites is scored, such as "18 held-out sites". Empty for any other mission.
std::string scored_sites_text(const MissionResults& results);

double travelled_m(const MissionResults& results);

}  // namespace flotilla
