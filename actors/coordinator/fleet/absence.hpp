#pragma once

#include "messages/mission/scenario.hpp"
#include "messages/record.pb.h"

namespace flotilla {

/// The mission time for which a boat may be out of the radio's reach on its task, and on its way
/// back from it. Zero if it stays within reach.
double absence_s(const pb::Member& member, const Scenario& scenario);

/// The longest that a boat which was lost may take to bring itself within reach.
double longest_return_s(const pb::Member& member, const Scenario& scenario);
/// The longest that any boat of the mission could stay out of the radio's reach, in mission time.
double longest_sortie_s(const pb::Mission& mission);

}  // namespace flotilla
