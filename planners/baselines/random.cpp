#include "planners/parts/routing.hpp"
#include "planners/registry.hpp"

namespace flotilla {
namespace {

class RandomPlanner final : public Planner {
 public:
  explicit RandomPlanner(const Options& options) : on_the_way_(options.flag("stop_on_the_way")) {}

  Result<Plan> plan(const PlanRequest& request, Rng& rng) const override {
    return answer_each(request, [&](std::size_t index) -> Task {
      const Point from = request.boats[index].position;
      const Point goal = random_place(request.water, from, rng);
      if (!on_the_way_) return FollowRoute{{{goal}}};
      return even_stops_along(way_towards(request.water, from, goal), request.goal.stop_spacing_m);
    });
  }

 private:
  bool on_the_way_;
};

const PlannerRegistry::Add kRandom({
    .name = "random",
    .summary = "Sails to places drawn evenly from the water",
    .options = {{"stop_on_the_way", OptionSpec::Type::kFlag, "true",
                 "Also stop along each leg, at the stop spacing"}},
    .make = make_planner_from<RandomPlanner>,
});

}  // namespace
}  // namespace flotilla
