#pragma once

#include "messages/mission/scenario.hpp"
#include "messages/record.pb.h"

namespace flotilla {

/// The readings that a mission starts with: `tables`, with the truth's values in the simulated
/// ones, and a reading at each site that the seed gives a fixed or a calibration sensor.
/// A mission with no simulated fleet may be real, so it gets nothing that is simulated.
pb::Record starting_readings(const Scenario& scenario, const pb::Record& tables);

}  // namespace flotilla
