#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/options.hpp"
#include "core/planner.hpp"
#include "core/registry.hpp"
#include "planners/outputs.hpp"

namespace flotilla {

/// What a planner's check may know of a mission, before it starts.
struct MissionFacts {
  MissionGoal goal;
  bool has_networks = false;             ///< From `flotilla train`.
  bool knows_relative_positions = true;  ///< False for real boats with neither GPS nor ranging.
};

/// A job for which the program picks a planner by itself.
enum class PlannerRole {
  kNone,
  kDefault,        ///< Plans a mission that names no planner.
  kFallback,       ///< Decides in a live mission when the chosen planner fails.
  kContourSearch,  ///< Finds the threshold's contour. Its option `side` is "above" or "below".
  kLevelTracker,   ///< Uses the networks that `flotilla train` fits.
};

struct PlannerEntry {
  std::string name;
  std::string summary;
  std::string model = "default";  ///< Plans and maps with this, unless the mission names another.
  std::vector<OptionSpec> options = {};
  std::function<Result<std::unique_ptr<Planner>>(const Options&)> make;
  /// Refuses a mission that the planner cannot carry out, and says what to change.
  std::function<Result<>(const Options&, const MissionFacts&)> check = {};
  std::function<PlannerOutputs(const Options&)> outputs = {};
  PlannerRole role = PlannerRole::kNone;
  bool heeds_priority_areas = false;
};

/// A registered planner, with the user's options checked.
struct ChosenPlanner {
  const PlannerEntry& entry;
  Options options;

  [[nodiscard]] Result<> check(const MissionFacts& mission) const {
    return entry.check ? entry.check(options, mission) : Result<>();
  }
  [[nodiscard]] PlannerOutputs outputs() const {
    return entry.outputs ? entry.outputs(options) : PlannerOutputs{};
  }
};

Result<ChosenPlanner> look_up_planner(const Choice& choice);
/// The first by name that has the role.
const PlannerEntry& planner_for(PlannerRole role);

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
