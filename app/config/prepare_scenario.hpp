#pragma once

#include "app/reporter.hpp"
#include "messages/mission/scenario.hpp"
#include "messages/record.pb.h"

namespace flotilla {

/// Reads the mission's map and truth. The slow part, to be done once for many runs.
Result<Geography> load_geography(const pb::Mission& mission,
                                 const NoteSink& note = Reporter().note);

/// Fills in the defaults that depend on the lake, and checks all that the bounds of single keys
/// cannot. The id comes from the seed; a live mission takes a random one.
Result<Scenario> prepare_scenario(pb::Mission mission, const Geography& geography);

/// Both of the above. An error names `file`, the mission's own, unless that is empty.
Result<Scenario> load_scenario(const pb::Mission& mission, const std::string& file,
                               const NoteSink& note);

}  // namespace flotilla
