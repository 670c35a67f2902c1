#include "planners/parts/delegate.hpp"

#include "planners/registry.hpp"

namespace flotilla {

Result<std::unique_ptr<Planner>> make_planner(const Choice& choice) {
  const ChosenPlanner planner = FLOTILLA_TRY(look_up_planner(choice));
  return planner.entry.make(planner.options);
}

Result<Plan> delegate(const Choice& planner, const PlanRequest& request, Rng& rng) {
  return FLOTILLA_TRY(make_planner(planner))->plan(request, rng);
}

}  // namespace flotilla
