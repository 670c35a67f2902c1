#pragma once

#include <string>
#include <vector>

#include "messages/record.pb.h"

namespace flotilla::web {

/// A stretch of mission time in which no coordinator ran.
struct Outage {
  double from_s = 0;
  double until_s = 0;  ///< Infinity if it never came back.
  std::string cause;
};

/// Those that faults caused, and those that only a restart shows. In order of their start.
std::vector<Outage> outages_of(const pb::Mission& mission, const pb::Record& record);

}  // namespace flotilla::web
