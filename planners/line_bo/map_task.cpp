#include "planners/line_bo/map_task.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <utility>

#include "planners/parts/delegate.hpp"
#include "planners/parts/variance_reduction.hpp"
#include "planners/registry.hpp"

namespace flotilla {
namespace {

class OnlyModel final : public ModelSource {
 public:
  explicit OnlyModel(std::shared_ptr<const Model> model) : model_(std::move(model)) {}

  [[nodiscard]] std::size_t size() const override { return 1; }
  [[nodiscard]] const Model& model(std::size_t /*parameter*/) const override { return *model_; }

 private:
  std::shared_ptr<const Model> model_;
};

/// One a step, or the boat's share of the fleet's if that is fewer.
int stops_for(const PlanRequest& request, const BoatView& boat, double step_m) {
  const double share =
      request.stops_left.value_or(INT_MAX) / static_cast<double>(request.boats.size());
  return static_cast<int>(std::max(std::min(share, std::round(boat.range_left_m / step_m)), 1.0));
}

}  // namespace

Result<Task> map_task(const PlanRequest& request, BoatView boat, std::size_t parameter,
                      double step_m, Tours& tours, Rng& rng) {
  Tours own;
  own.insert(tours.extract(boat.name));
  const std::string memory = save_tours(own);
  const OnlyModel model(model_after_tours(request, parameter, tours, boat.position));
  MissionGoal goal = request.goal;
  goal.stop_spacing_m = step_m;
  goal.focus = 0;
  boat.sensors = 1;
  PlanRequest alone{request.water, goal,   {&boat, 1},    request.samples,
                    model,         memory, request.time_s};
  alone.extremes = request.extremes.subspan(parameter, 1);
  alone.stops_left = stops_for(request, boat, step_m);

  const Plan plan = FLOTILLA_TRY(delegate({planner_for(PlannerRole::kDefault).name}, alone, rng));
  tours.merge(load_tours(plan.memory));
  return plan.assignments.front().task;
}

}  // namespace flotilla
