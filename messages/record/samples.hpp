#pragma once

// Stored entries, to and from core's samples.

#include <string>
#include <string_view>
#include <vector>

#include "core/mission/sample_origin.hpp"
#include "core/sample.hpp"
#include "messages/mission/scenario.hpp"
#include "messages/record.pb.h"

namespace flotilla {

/// The entry must hold a sample.
SampleOrigin origin_of(const pb::StoredEntry& stored, const pb::Mission& mission);
/// Whether it is a sample whose origin is a stop.
bool is_stop(const pb::StoredEntry& stored, const pb::Mission& mission);

/// As in core/mission/plausibility.hpp, for one reading of a stored sample.
std::string_view implausibility(const pb::Entry& entry, int parameter, const Scenario& scenario);

/// A stored sample as the models see it: implausible readings become NaN.
Sample to_sample(const pb::StoredEntry& stored, const Scenario& scenario);

/// Adds a sample from before the mission. Those of one source must come together.
void add_earlier_sample(const std::string& source, Point position, double time_s,
                        const std::vector<double>& values, pb::Record& record);

}  // namespace flotilla
