#pragma once

#include "core/options.hpp"
#include "core/planner.hpp"

namespace flotilla {

/// The option `lambda`; an empty default leaves the step at the mission's stop spacing.
OptionSpec lambda_option(const std::string& default_value);

/// The distance between stops: `lambda` times the least length scale among the parameters that the
/// boat measures (Peralta, 2022, equation 3.36).
double thesis_step_m(const PlanRequest& request, const BoatView& boat, double lambda);

}  // namespace flotilla
