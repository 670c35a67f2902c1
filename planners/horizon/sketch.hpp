#pragma once

#include "planners/horizon/expected_error.hpp"

namespace flotilla::horizon {

/// Gives each course the stops that its allowance has room for. Each new stop is the target of
/// `error` that tells the most for the range it costs, put in where it costs least. Chance varies
/// the price of range, so that repeated sketches differ.
void sketch(const WaterMap& water, const ExpectedError& error, Courses& courses, Rng& rng);

}  // namespace flotilla::horizon
