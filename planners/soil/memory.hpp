#pragma once

#include <string>
#include <vector>

#include "planners/parts/tours.hpp"

namespace flotilla::soil {

// Each `load` throws `UnreadableMemory` rather than lose anything.

struct AuctionMemory {
  std::vector<std::string> boats = {};  ///< Those of the last plan, in order of name.
  Path unsold_lots = {};

  static AuctionMemory load(const std::string& memory);
  [[nodiscard]] std::string save() const;
};

struct MtspMemory {
  Tours tours = {};  ///< Each boat's stops after its present goal.
  bool last_round = false;

  static MtspMemory load(const std::string& memory);
  [[nodiscard]] std::string save() const;
};

}  // namespace flotilla::soil
