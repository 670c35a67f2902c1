#include "planners/parts/delegate.hpp"

#include "planners/registry.hpp"

namespace flotilla {

Result<Plan> delegate(const Choice& planner, const PlanRequest& request, Rng& rng) {
  const PlannerEntry* entry = FLOTILLA_TRY(PlannerRegistry::find("planner", planner.name));
  const Options options = FLOTILLA_TRY(Options::check("planner", entry->options, planner.options));
  return FLOTILLA_TRY(entry->make(options))->plan(request, rng);
}

}  // namespace flotilla
