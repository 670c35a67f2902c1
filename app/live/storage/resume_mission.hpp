#pragma once

#include <string>

#include "messages/mission/scenario.hpp"

namespace flotilla {

/// The mission that was stored in `place`. Fails if it differs in any setting that is `asked` for.
/// Only `asked` can give it a planner's command.
Result<Scenario> stored_scenario(const pb::MissionSpec& spec, const std::string& place,
                                 pb::Mission asked);

}  // namespace flotilla
