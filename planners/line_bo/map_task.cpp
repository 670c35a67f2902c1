#include "planners/line_bo/map_task.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstdint>
#include <vector>

#include "planners/parts/delegate.hpp"
#include "planners/registry.hpp"

namespace flotilla {

Result<Task> map_task(const PlanRequest& request, const BoatView& boat, std::size_t parameter,
                      double step_m, Rng& rng) {
  constexpr std::size_t kSensorBits = 64;
  std::vector<BoatView> boats;
  double steps = 0;
  for (const BoatView& other : request.boats) {
    if (!other.measures(parameter)) continue;
    BoatView& mapper = boats.emplace_back(other);
    mapper.asking = other.name == boat.name;
    if (parameter < kSensorBits) mapper.sensors = std::uint64_t{1} << parameter;
    steps += std::max(std::round(other.range_left_m / step_m), 1.0);
  }
  MissionGoal goal = request.goal;
  goal.stop_spacing_m = step_m;
  // Each boat has a stop at least, or this one might be the one that is sent home.
  const double stops = std::max(std::min<double>(steps, request.stops_left.value_or(INT_MAX)),
                                static_cast<double>(boats.size()));
  const std::string no_memory;
  const PlanRequest mapping{request.water,   goal,      boats,          request.samples,
                            request.models,  no_memory, request.time_s, static_cast<int>(stops),
                            request.extremes};
  const Plan plan = FLOTILLA_TRY(delegate({planner_for(PlannerRole::kDefault).name}, mapping, rng));
  return plan.assignments.empty() ? Retire{} : plan.assignments.front().task;
}

}  // namespace flotilla
