#pragma once

#include <vector>

#include "messages/scenario.hpp"

namespace flotilla {

/// A few faults of any kind, from the scenario's seed, some of them past the guarantees' bounds.
/// Those of the coordinator and of one boat all heal; the other boats' may last for good.
std::vector<pb::Fault> draw_faults(const Scenario& scenario);

}  // namespace flotilla
