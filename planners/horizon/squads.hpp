#pragma once

#include "planners/horizon/decision.hpp"

namespace flotilla::horizon {

/// Whether range, and not the number of stops, is what will limit a large fleet's map.
bool routes_matter(const PlanRequest& request);

/// The plan for a large fleet that is short of range: each asking boat is planned together with
/// its nearest neighbours, for the water in their Voronoi regions.
Plan plan_by_squads(const PlanRequest& request, const Settings& settings, Rng& rng);

}  // namespace flotilla::horizon
