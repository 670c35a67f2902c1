#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/options.hpp"
#include "core/planner.hpp"
#include "core/registry.hpp"

namespace flotilla {

struct PlannerEntry {
  std::string name;
  std::string summary;
  std::string model = "default";  ///< Plans and maps with this, unless the mission names another.
  std::vector<OptionSpec> options = {};
  std::function<Result<std::unique_ptr<Planner>>(const Options&)> make;
};

/// A `make` for a planner whose constructor takes the options.
template <class Kind>
Result<std::unique_ptr<Planner>> make_planner_from(const Options& options) {
  return std::make_unique<Kind>(options);
}

/// A plan that gives each asking boat `task_for(its index)`.
template <class TaskFor>
Plan answer_each(const PlanRequest& request, TaskFor task_for) {
  Plan plan;
  for (std::size_t boat = 0; boat < request.boats.size(); ++boat) {
    if (!request.boats[boat].asking) continue;
    // In place, because GCC 12 wrongly warns of moving a temporary task.
    Assignment& assignment = plan.assignments.emplace_back();
    assignment.boat = boat;
    assignment.task = task_for(boat);
  }
  return plan;
}

using PlannerRegistry = Registry<PlannerEntry>;

}  // namespace flotilla
