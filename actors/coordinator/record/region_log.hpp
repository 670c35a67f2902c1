#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/planner.hpp"
#include "messages/record.pb.h"

namespace flotilla {

/// Turns the planner's whole partitions into changes to single regions, so that a join in a large
/// fleet stores only its neighbourhood.
class RegionLog {
 public:
  explicit RegionLog(const pb::Record& stored);

  /// Adds to `changes` each region that is new or redrawn, and an empty one for each that is gone.
  void update(std::span<const BoatRegion> partition, double time_s, pb::Record& changes);

 private:
  using Coordinates = std::vector<float>;

  std::map<std::string, Coordinates> latest_;
};

}  // namespace flotilla
