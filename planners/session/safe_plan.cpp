#include "planners/session/safe_plan.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <map>
#include <utility>

#include "planners/parts/routing.hpp"
#include "planners/session/route_fitter.hpp"
#include "planners/session/stop_rule.hpp"

namespace flotilla {
namespace {

/// Makes one boat's task safe.
class TaskRepair {
 public:
  TaskRepair(const PlanRequest& request, const BoatView& boat, const StopRule& rule, int most_stops,
             Rng& rng, std::vector<std::string>& warnings)
      : request_(request),
        fitter_(request, boat, most_stops),
        rule_(rule),
        rng_(rng),
        warn_([&warnings, &boat](std::string_view what) {
          warnings.push_back(fmt::format("the planner gave {} {}", boat.name, what));
        }) {}

  Task repair(const std::optional<Task>& task) {
    if (!fitter_.can_work()) return Retire{};
    if (!task) return instead_of("no task");
    return std::visit([&](const auto& kind) { return repair_kind(kind); }, *task);
  }

 private:
  static Task repair_kind(const Retire& retire) { return retire; }

  Task repair_kind(const Hold& hold) {
    constexpr double kShortestHoldS = 1;
    if (!std::isfinite(hold.duration_s) || hold.duration_s < 0)
      return instead_of("an invalid hold");
    if (!request_.goal.duration_s) return hold;
    // The boat must ask again in time to be sent home.
    const double spare_s = fitter_.spare_s();
    if (spare_s < kShortestHoldS) return Retire{};
    return Hold{hold.duration_s > 0 ? std::min(hold.duration_s, spare_s) : spare_s};
  }

  /// The boat checks it, as only the boat knows its behaviours.
  static Task repair_kind(const CustomTask& custom) { return custom; }

  Task repair_kind(const TrackLevel& track) {
    if (!fitter_.workspace().may_stop_anywhere())
      return instead_of("a level to track, but only the sites may be measured");
    const bool known =
        track.parameter >= 0 && std::cmp_less(track.parameter, request_.models.size());
    if (!known || !std::isfinite(track.level)) return instead_of("a level that cannot be tracked");
    if (!fitter_.can_move_on()) return Retire{};
    return track;
  }

  Task repair_kind(const FollowRoute& wanted) {
    const FollowRoute placed = rule_.placed(wanted, fitter_.boat(), warn_);
    if (placed.waypoints.empty()) return rule_.substitute(fitter_, rng_);
    FollowRoute route = fitter_.fitted(placed);
    if (route.waypoints.empty()) return rule_.final_stop(fitter_);
    if (fitter_.repeats(route)) return rule_.substitute(fitter_, rng_);
    return route;
  }

  Task instead_of(std::string_view what) {
    warn_(what);
    return rule_.substitute(fitter_, rng_);
  }

  const PlanRequest& request_;
  RouteFitter fitter_;
  const StopRule& rule_;
  Rng& rng_;
  StopRule::Warn warn_;
};

/// The task wanted for each boat that has one or is asking, in order of boat.
std::map<std::size_t, std::optional<Task>> wanted_tasks(const PlanRequest& request,
                                                        std::vector<Assignment> assignments,
                                                        std::vector<std::string>& warnings) {
  std::map<std::size_t, std::optional<Task>> tasks;
  for (Assignment& assignment : assignments) {
    if (assignment.boat >= request.boats.size()) {
      warnings.emplace_back("the planner gave a task to an unknown boat");
    } else if (!tasks.emplace(assignment.boat, std::move(assignment.task)).second) {
      warnings.push_back(
          fmt::format("the planner gave {} two tasks", request.boats[assignment.boat].name));
    }
  }
  for (std::size_t boat = 0; boat < request.boats.size(); ++boat) {
    if (request.boats[boat].asking) tasks.try_emplace(boat);
  }
  return tasks;
}

}  // namespace

CheckedPlan make_safe(const PlanRequest& request, Plan plan, Rng& rng) {
  CheckedPlan checked{{{}, std::move(plan.memory), std::move(plan.regions)}};
  int stops_left = request.stops_left.value_or(INT_MAX);
  auto waiting = static_cast<int>(std::ranges::count(request.boats, true, &BoatView::asking));
  const auto tasks = wanted_tasks(request, std::move(plan.assignments), checked.warnings);
  const std::unique_ptr<StopRule> rule = StopRule::of(request);
  for (std::size_t index = 0; index < request.boats.size(); ++index) {
    if (!tasks.contains(index)) rule->reserve(request.boats[index], request.boats[index].task);
  }
  for (const auto& [index, wanted] : tasks) {
    const BoatView& boat = request.boats[index];
    if (boat.asking) --waiting;
    // A stop is kept back for each boat that is still to be answered.
    const int most_stops =
        std::max(stops_left - waiting, boat.asking ? std::min(stops_left, 1) : 0);
    const bool retiring = wanted && std::holds_alternative<Retire>(*wanted);
    if (!boat.asking && !retiring && most_stops <= 0) continue;  // It keeps the stops it has.
    Task task =
        retiring
            ? Task{Retire{}}
            : TaskRepair(request, boat, *rule, most_stops, rng, checked.warnings).repair(wanted);
    stops_left -= static_cast<int>(stops_of(task).size());
    rule->reserve(boat, task);
    checked.plan.assignments.push_back({index, std::move(task)});
  }
  return checked;
}

}  // namespace flotilla
