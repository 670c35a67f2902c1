#pragma once

#include <memory>

#include "core/options.hpp"
#include "core/planner.hpp"

namespace flotilla {

/// A registered planner, with its options checked.
Result<std::unique_ptr<Planner>> make_planner(const Choice& choice);

/// The plan of another registered planner.
Result<Plan> delegate(const Choice& planner, const PlanRequest& request, Rng& rng);

}  // namespace flotilla
