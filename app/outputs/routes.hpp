#pragma once

#include <filesystem>

#include "messages/record.pb.h"
#include "messages/scenario.hpp"

namespace flotilla {

/// Writes each boat's stops, joined through water, as BOAT.plan and BOAT.waypoints for an
/// autopilot.
Result<> write_routes(const std::filesystem::path& folder, const Scenario& scenario,
                      const pb::Record& record);

}  // namespace flotilla
