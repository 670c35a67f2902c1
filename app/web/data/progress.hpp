#pragma once

#include <cstdint>
#include <optional>

#include "messages/mission/scenario.hpp"

namespace flotilla::web {

/// How far a running mission is. A planner that finds no more worth doing ends it sooner.
struct Progress {
  enum class Limit : std::uint8_t { kRange, kSamples, kDuration, kReturn };

  double share = 0;   ///< Of the distance that the fleet is expected to sail in all.
  double left_s = 0;  ///< Mission time until the last boat is home.
  Limit limit = Limit::kReturn;
};

/// Each boat is taken to use its whole range, at its own speed and with the fleet's rate of stops
/// so far, unless the mission's limit of time or of samples comes first. None without boats.
std::optional<Progress> estimate_progress(const pb::Status& status, const Scenario& scenario);

}  // namespace flotilla::web
