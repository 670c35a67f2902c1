#pragma once

// The parts of a mission that make its lake a real one: other boats, radio, weather and changes.

#include "messages/mission/scenario.hpp"

namespace flotilla {

/// Reads the rasters of `[wind]` and `[current]`.
Result<std::shared_ptr<const Drift>> load_drift(const pb::Mission& mission, const WaterMap& water);

/// Fills in the separation and the radio's base, reads the files of zones and puts the changes in
/// order of time, and checks all of these. The fleet's other defaults must be filled in.
Result<> prepare_conditions(Scenario& scenario);

/// Replaces the change's `file` with the corners of the one polygon in it.
Result<> read_zone_file(pb::Change& change);

}  // namespace flotilla
