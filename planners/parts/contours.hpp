#pragma once

#include <vector>

#include "core/planner.hpp"

namespace flotilla {

/// The model's isolines at `level`, as navigable places about half a stop spacing apart.
std::vector<Path> model_contours(const PlanRequest& request, const Model& model, double level);

}  // namespace flotilla
