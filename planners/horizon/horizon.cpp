// Receding-horizon planning for the least expected map error. docs/horizon.md explains the method.

#include <utility>

#include "planners/horizon/crowd.hpp"
#include "planners/horizon/decision.hpp"
#include "planners/horizon/squads.hpp"
#include "planners/registry.hpp"

namespace flotilla::horizon {
namespace {

constexpr const char* kCrowdMemory = "crowd";

Plan plan_jointly(const PlanRequest& request, const Settings& settings, Rng& rng) {
  const Patch lake{request.water.spread_points(draw_target_count(rng)), request.water.area_m2()};
  Outcome outcome = decide(request, settings, lake, load_tours(request.memory), rng);
  return {std::move(outcome.assignments), save_tours(outcome.tours)};
}

class HorizonPlanner final : public Planner {
 public:
  explicit HorizonPlanner(const Options& options)
      : settings_{options.flag("intentional"), options.number("effort"),
                  static_cast<std::size_t>(options.integer("joint_boats"))} {}

  Result<Plan> plan(const PlanRequest& request, Rng& rng) const override {
    // The last boats of a large fleet have only small gaps left to fill.
    constexpr std::size_t kManyReadings = 400;
    if (request.memory != kCrowdMemory || request.samples.size() <= kManyReadings) {
      if (request.boats.size() <= settings_.joint_boats)
        return plan_jointly(request, settings_, rng);
      if (routes_matter(request)) return plan_by_squads(request, settings_, rng);
    }
    Plan plan = fill_gaps(request, settings_.intentional, rng);
    plan.memory = kCrowdMemory;
    return plan;
  }

 private:
  Settings settings_;
};

using enum OptionSpec::Type;

const PlannerRegistry::Add kHorizon(
    {.name = "horizon",
     .summary = "Optimises the rest of each route for the least expected map error",
     .options = {{"intentional", kFlag, "false",
                  "Also use the goals that other boats are heading for"},
                 {"effort", kNumber, "1", "Scales the work done for each decision", 0.1, 100},
                 {"joint_boats", kInteger, "12", "The largest fleet that is planned as a whole", 0,
                  64}},
     .make = make_planner_from<HorizonPlanner>,
     .role = PlannerRole::kDefault});

}  // namespace
}  // namespace flotilla::horizon
