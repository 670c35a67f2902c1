#pragma once

#include <filesystem>

#include "messages/mission/scenario.hpp"
#include "messages/record.pb.h"

namespace flotilla {

/// Writes each boat's stops, joined through water, as BOAT.plan and BOAT.waypoints for an
/// autopilot. A route of more than `max_items` mission items goes in BOAT.part-1.plan and so on.
Result<> write_routes(const std::filesystem::path& folder, const Scenario& scenario,
                      const pb::Record& record, std::size_t max_items);

}  // namespace flotilla
