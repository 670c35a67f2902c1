#include "planners/parts/delegate.hpp"

#include "planners/registry.hpp"

namespace flotilla {

Result<std::unique_ptr<Planner>> make_planner(const Choice& choice) {
  const PlannerEntry* entry = FLOTILLA_TRY(PlannerRegistry::find("planner", choice.name));
  return entry->make(FLOTILLA_TRY(Options::check("planner", entry->options, choice.options)));
}

Result<Plan> delegate(const Choice& planner, const PlanRequest& request, Rng& rng) {
  return FLOTILLA_TRY(make_planner(planner))->plan(request, rng);
}

}  // namespace flotilla
