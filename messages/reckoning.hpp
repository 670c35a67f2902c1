#pragma once

#include "core/result.hpp"
#include "messages/mission.pb.h"

namespace flotilla {

/// With GPS denied, fails unless dead reckoning keeps a boat of that range off the shore: all that
/// it can err in one battery must fit in half the shore margin.
Result<> check_reckoning(const pb::Mission& mission, double range_m);

}  // namespace flotilla
