#pragma once

#include <string_view>

#include "core/sample.hpp"
#include "messages/record.pb.h"
#include "messages/scenario.hpp"

namespace flotilla {

/// The journal under which readings from before the mission are stored.
inline constexpr const char* kEarlierJournal = "earlier";

/// Why a reading cannot be right whatever the others say: "off-water" or "out-of-range".
/// Empty for a plausible or missing one.
std::string_view implausibility(const pb::Entry& entry, int parameter, const Scenario& scenario);

/// A stored sample as the models see it: implausible readings become NaN.
Sample to_sample(const pb::StoredEntry& stored, const Scenario& scenario);

}  // namespace flotilla
