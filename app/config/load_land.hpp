#pragma once

#include "app/reporter.hpp"
#include "messages/mission/scenario.hpp"

namespace flotilla {

/// Reads the mission's sites, covariates, terrain and vehicles' areas into `geography`, which has
/// its water. `note` hears which rows of a table could not be used.
Result<> load_land(const pb::Mission& mission, Geography& geography, const NoteSink& note);

}  // namespace flotilla
