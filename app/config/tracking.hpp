#pragma once

#include "messages/scenario.hpp"

namespace flotilla {

/// Loads the mission's networks. Refuses a mission that gives `level-track` nothing to follow, or
/// in which a boat with no GPS could run aground.
Result<> prepare_tracking(Scenario& scenario);

}  // namespace flotilla
