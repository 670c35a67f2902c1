#pragma once

#include <vector>

#include "messages/mission/scenario.hpp"

namespace flotilla {

/// A few faults of any kind, from the scenario's seed, some of them past the guarantees' bounds.
/// Those of the coordinator and of one boat all heal; the other boats' may last for good.
std::vector<pb::Fault> draw_faults(const Scenario& scenario);
/// A few changes of plan, likewise.
std::vector<pb::Change> draw_changes(const Scenario& scenario);

/// Adds both to the scenario's own.
void add_drawn(Scenario& scenario);

}  // namespace flotilla
