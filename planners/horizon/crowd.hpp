#pragma once

#include "core/planner.hpp"

namespace flotilla::horizon {

/// The plan for a large fleet whose stops run out before its range: each asking boat
/// goes to the widest gap that it finds among the readings and the other boats around it.
/// With `intentional`, the other boats count where they are going rather than where they are.
Plan fill_gaps(const PlanRequest& request, bool intentional, Rng& rng);

}  // namespace flotilla::horizon
