#pragma once

#include "app/compare/design.hpp"
#include "messages/mission/scenario.hpp"

namespace flotilla::compare {

// Axes that are no mission keys, but choose a trial's faults.
inline constexpr const char* kFaultsKey = "with_faults";
inline constexpr const char* kChurnKey = "churn";
inline constexpr const char* kLoseKey = "lose";

inline bool is_fault_key(const std::string& key) {
  return key == kFaultsKey || key == kChurnKey || key == kLoseKey;
}

/// Does nothing for any other key. The faults follow from the seed, whatever the planner.
Result<> apply_fault_setting(const Setting& setting, Scenario& scenario);

}  // namespace flotilla::compare
