#pragma once

#include <memory>

#include "core/mission/priority.hpp"
#include "messages/mission/scenario.hpp"

namespace flotilla {

/// Of all zones together, so that they fit in one record of a journal.
inline constexpr int kMaxZoneVertices = 2000;

/// Without the priority areas, which are no business of a boat's.
pb::Zones keep_out_only(const pb::Zones& zones);
std::vector<PriorityArea> priority_areas(const pb::Zones& zones);

/// The mission's area, less the keep-out zones. It is slow to build, so all in a process who ask
/// for the same zones share one.
Result<std::shared_ptr<const SurveyArea>> area_with(const Scenario& scenario,
                                                    const pb::Zones& zones);

/// The place as users give it.
pb::Place place_of(Point position, const Workspace& water);

/// The zone that a `keep-out` or `priority` change marks, in the local frame.
Result<pb::Zones::Zone> zone_of(const pb::Change& change, const WaterMap& water);

}  // namespace flotilla
