#pragma once

#include "messages/scenario.hpp"

namespace flotilla {

/// Reads the mission's sites, covariates, terrain and vehicles' areas into `site`, which has its
/// water. Says on stderr which rows of a table could not be used.
Result<> load_land(const pb::Mission& mission, Site& site);

}  // namespace flotilla
