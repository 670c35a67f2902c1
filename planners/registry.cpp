#include "planners/registry.hpp"

#include <stdexcept>

namespace flotilla {

Result<ChosenPlanner> look_up_planner(const Choice& choice) {
  const PlannerEntry* entry = FLOTILLA_TRY(PlannerRegistry::find("planner", choice.name));
  return ChosenPlanner{*entry,
                       FLOTILLA_TRY(Options::check("planner", entry->options, choice.options))};
}

const PlannerEntry& planner_for(PlannerRole role) {
  for (const auto& [name, entry] : PlannerRegistry::all()) {
    if (entry.role == role) return entry;
  }
  throw std::logic_error("no planner that is linked has the role that is needed");
}

}  // namespace flotilla
