#pragma once

#include <string>
#include <vector>

#include "app/compare/design.hpp"
#include "messages/mission/scenario.hpp"

namespace flotilla::compare {

/// The place, the fleet and the fields of `first`, a trial's scenario, then all that the trials
/// differ in. It leaves out what is not true of every trial.
std::string setup_text(const Scenario& first, const Design& design,
                       const std::vector<Axis>& cycles);

}  // namespace flotilla::compare
