#pragma once

#include "app/chaos/seed_outcome.hpp"

namespace flotilla::chaos {

/// Runs one seed of a request that is `live`. `scenario` is that of its mission, on that seed.
Result<SeedOutcome> run_live(const Request& request, const Scenario& scenario);

}  // namespace flotilla::chaos
