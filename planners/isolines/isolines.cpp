// Isoline assignment, as proposed for the Platypus boats: each isoline of the model is a task, and
// a cost table decides which boat takes which.

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "core/optimise/assignment.hpp"
#include "core/point_index.hpp"
#include "planners/isolines/tasks.hpp"
#include "planners/parts/contours.hpp"
#include "planners/parts/delegate.hpp"
#include "planners/parts/level.hpp"
#include "planners/parts/routing.hpp"
#include "planners/parts/variance_reduction.hpp"
#include "planners/registry.hpp"

namespace flotilla::isolines {
namespace {

/// In the order of `Cost`.
const std::vector<std::string> kCosts{"distance", "variance", "length", "entropy", "error"};
/// How long a boat that waits for the next round holds before it asks again.
constexpr double kWaitS = 30;

/// Boats, by their index in the request.
using BoatIndices = std::vector<std::size_t>;

/// In two steps, because GCC 12 takes a task that is moved from a temporary to be uninitialised.
template <class Kind>
void assign(Plan& plan, std::size_t boat, const Kind& task) {
  plan.assignments.emplace_back().boat = boat;
  plan.assignments.back().task = task;
}

/// For each free boat and each task: what it would cost, and where the boat would go.
struct Bids {
  Bids(std::size_t boats, std::size_t tasks)
      : costs(boats, std::vector<double>(tasks, HUGE_VAL)), goals(boats, Path(tasks)) {}

  CostTable costs;
  std::vector<Path> goals;
};

/// The place of the task that is nearest to the boat, among those that `suits`.
template <class Suits>
std::optional<Point> nearest_place(const Stretch& task, const BoatView& boat, Suits suits) {
  std::optional<Point> nearest;
  for (const Point place : task) {
    const bool nearer =
        !nearest || distance_m(place, boat.position) < distance_m(*nearest, boat.position);
    if (nearer && suits(place)) nearest = place;
  }
  return nearest;
}

/// The paper's costs: normalised distance to the task's nearest unmeasured place, less its reward.
Bids paper_bids(const PlanRequest& request, const BoatIndices& free_boats,
                std::span<const Stretch> tasks, std::span<const double> rewards,
                const Tours& claimed) {
  Path stops;
  for (const Sample& sample : request.samples) stops.push_back(sample.position);
  for (const auto& tour : claimed)
    stops.insert(stops.end(), tour.second.begin(), tour.second.end());
  const PointIndex measured(stops);
  const double gap_m = request.goal.stop_spacing_m / 2;
  Bids bids(free_boats.size(), tasks.size());
  double longest_m = 1;
  for (std::size_t row = 0; row < free_boats.size(); ++row) {
    const BoatView& boat = request.boats[free_boats[row]];
    for (std::size_t task = 0; task < tasks.size(); ++task) {
      const std::optional<Point> goal = nearest_place(tasks[task], boat, [&](Point place) {
        return measured.nearest(place).squared_m2 > gap_m * gap_m &&
               may_visit(request, boat, place);
      });
      if (!goal) continue;
      const double way_m = request.water.route_length_m(boat.position, *goal);
      bids.goals[row][task] = *goal;
      bids.costs[row][task] = way_m;
      if (std::isfinite(way_m)) longest_m = std::max(longest_m, way_m);
    }
  }
  for (std::vector<double>& costs : bids.costs) {
    for (std::size_t task = 0; task < tasks.size(); ++task)
      costs[task] = costs[task] / longest_m - rewards[task];
  }
  return bids;
}

/// The `count` goals, by index, that have the most weighted variance for their distance from the
/// boat.
std::vector<std::size_t> shortlist(const PlanRequest& request, const BoatView& boat,
                                   const Path& goals, std::span<const double> variances,
                                   std::size_t count) {
  const double step_m = request.goal.stop_spacing_m;
  std::multimap<double, std::size_t> ranked;
  for (std::size_t i = 0; i < goals.size(); ++i) {
    if (may_visit(request, boat, goals[i]))
      ranked.emplace(-variances[i] / (distance_m(boat.position, goals[i]) + step_m), i);
  }
  std::vector<std::size_t> chosen;
  for (const auto& entry : ranked) {
    if (chosen.size() < count) chosen.push_back(entry.second);
  }
  return chosen;
}

/// Our cost: minus the fall in the error past the threshold, for each metre of the trip.
Bids error_bids(const PlanRequest& request, const BoatIndices& free_boats,
                std::span<const Stretch> tasks, const Model& model,
                const VarianceReduction::Weight& weight, const VarianceReduction& reduction) {
  Path goals;
  for (const Stretch& task : tasks) goals.push_back(task[task.size() / 2]);
  // A trip costs the square of the readings to weigh, so in a large fleet each boat weighs few.
  constexpr std::size_t kTripsOfFleet = 480;
  constexpr std::size_t kFewestTrips = 12;
  const std::size_t trips =
      std::max(kTripsOfFleet / request.boats.size(), kFewestTrips + free_boats.size());
  std::vector<double> variances(goals.size());
  if (trips < goals.size()) {
    const Prediction field = model.predict({goals, {&request.time_s, 1}});
    for (std::size_t i = 0; i < goals.size(); ++i)
      variances[i] = weight(field.mean[i], field.sd[i]) * field.sd[i] * field.sd[i];
  }

  Bids bids(free_boats.size(), tasks.size());
  double greatest = 0;
  for (std::size_t row = 0; row < free_boats.size(); ++row) {
    const BoatView& boat = request.boats[free_boats[row]];
    for (const std::size_t task : shortlist(request, boat, goals, variances, trips)) {
      const auto trip = reduction.trip(boat, goals[task]);
      if (!trip || trip->reduction_per_m <= 0) continue;
      bids.goals[row][task] = goals[task];
      bids.costs[row][task] = -trip->reduction_per_m;
      greatest = std::max(greatest, trip->reduction_per_m);
    }
  }
  for (std::vector<double>& costs : bids.costs) {
    for (double& cost : costs) cost /= greatest;
  }
  return bids;
}

Side side_of(const Options& options) {
  return options.text("side") == "below" ? Side::kBelow : Side::kAbove;
}

class Isolines final : public Planner {
 public:
  Isolines(const Options& options, Cost cost)
      : cost_(cost),
        below_(side_of(options) == Side::kBelow),
        searches_(options.text("form") == "search"),
        match_(options.text("assignment") == "greedy" ? greedy_matching : hungarian_matching) {}

  Result<Plan> plan(const PlanRequest& request, Rng& rng) const override {
    Plan plan;
    BoatIndices free_boats;
    bool under_way = false;
    for (std::size_t index = 0; index < request.boats.size(); ++index) {
      const BoatView& boat = request.boats[index];
      const bool holds = std::holds_alternative<Hold>(boat.task) && !is_newcomer(boat);
      if (!boat.asking && !holds) {
        under_way = under_way || (boat.measures(request.goal.focus) &&
                                  std::holds_alternative<FollowRoute>(boat.task));
      } else if (is_newcomer(boat)) {
        assign(plan, index, measure_here(boat));
      } else if (!boat.measures(request.goal.focus)) {
        assign(plan, index, random_step(request, boat, request.goal.stop_spacing_m, rng));
      } else {
        free_boats.push_back(index);
      }
    }
    Tours tours = tours_of_present_boats(request);
    for (const std::size_t index : free_boats) tours.erase(request.boats[index].name);
    if (searches_ && !free_boats.empty()) search(request, free_boats, tours, plan, rng);
    if (!searches_ && !free_boats.empty()) run_round(request, free_boats, under_way, plan, rng);
    plan.memory = save_tours(tours);
    return plan;
  }

 private:
  [[nodiscard]] Level level(const PlanRequest& request) const {
    return level_of(request.goal.threshold, below_,
                    request.models.model(request.goal.focus).summary());
  }

  /// The paper's form: the boats wait for each other, and each isoline takes one of them.
  void run_round(const PlanRequest& request, const BoatIndices& free_boats, bool under_way,
                 Plan& plan, Rng& rng) const {
    if (under_way) {
      for (const std::size_t index : free_boats) {
        if (request.boats[index].asking) assign(plan, index, Hold{kWaitS});
      }
      return;
    }
    const Model& model = request.models.model(request.goal.focus);
    const std::vector<Stretch> tasks = model_contours(request, model, level(request).value);
    const Bids bids =
        paper_bids(request, free_boats, tasks, rewards(tasks, cost_, model, request.time_s), {});
    const Matching matching = match_(bids.costs);
    // Until there is an isoline to visit, the paper's first round of scattered stops is repeated.
    const bool training =
        std::ranges::count(matching, Matching::value_type{}) == std::ssize(free_boats);
    for (std::size_t row = 0; row < free_boats.size(); ++row) {
      const Point from = request.boats[free_boats[row]].position;
      Task task = Hold{kWaitS};
      if (training || matching[row]) {
        const Point goal =
            training ? random_place(request.water, from, rng) : bids.goals[row][*matching[row]];
        task =
            even_stops_along(way_towards(request.water, from, goal), request.goal.stop_spacing_m);
      }
      assign(plan, free_boats[row], task);
    }
  }

  /// Our form: stretches of isoline and places that may hide one are tasks, and nobody waits.
  void search(const PlanRequest& request, const BoatIndices& free_boats, Tours& tours, Plan& plan,
              Rng& rng) const {
    constexpr std::size_t kPlacesInStretch = 3;
    // Every plan weighs the whole lake, so the boats of a large fleet ask less often.
    constexpr std::size_t kBoatsForStop = 16;
    const double step_m = request.goal.stop_spacing_m;
    const Level sought = level(request);
    const auto model = model_after_tours(request, request.goal.focus, tours,
                                         request.boats[free_boats.front()].position);
    // A model of few readings is too sure of itself, so at first all the water counts a little.
    const double least = 1 / (1.0 + static_cast<double>(model->summary().readings));
    const auto weight = [&](double mean, double sd) {
      return least + sought.probability(mean, sd);
    };
    const VarianceReduction reduction(request, *model, weight, step_m);

    std::vector<Stretch> tasks =
        cut(model_contours(request, *model, sought.value), kPlacesInStretch);
    const Path& candidates = reduction.candidates();
    // The paper's costs cannot tell a good candidate from a poor one, so they get only the best.
    const std::size_t wanted = cost_ == Cost::kError ? candidates.size() : 2 * request.boats.size();
    for (std::size_t i = 0; i < std::min(wanted, candidates.size()); ++i)
      tasks.push_back({candidates[i]});
    const Bids bids = cost_ == Cost::kError
                          ? error_bids(request, free_boats, tasks, *model, weight, reduction)
                          : paper_bids(request, free_boats, tasks,
                                       rewards(tasks, cost_, *model, request.time_s), tours);

    const Matching matching = match_(bids.costs);
    for (std::size_t row = 0; row < free_boats.size(); ++row) {
      const BoatView& boat = request.boats[free_boats[row]];
      if (!matching[row]) {
        assign(plan, free_boats[row], random_step(request, boat, step_m, rng));
        continue;
      }
      const Point goal = bids.goals[row][*matching[row]];
      if (const auto trip = reduction.trip(boat, goal)) tours[boat.name] = trip->stops;
      const Path way = way_towards(request.water, boat.position, goal);
      assign(plan, free_boats[row],
             stops_along(way, step_m, 1 + request.boats.size() / kBoatsForStop));
    }
  }

  Cost cost_;
  bool below_;
  bool searches_;
  Matching (*match_)(const CostTable&);
};

Result<std::unique_ptr<Planner>> make(const Options& options) {
  const bool paper = options.text("form") == "paper";
  Cost cost = paper ? Cost::kEntropy : Cost::kError;
  if (options.has("cost"))
    cost = static_cast<Cost>(std::ranges::find(kCosts, options.text("cost")) - kCosts.begin());
  if (paper && cost == Cost::kError) {
    return invalid(
        "planner.cost is 'error', which the paper's form lacks; use distance, variance, length or "
        "entropy");
  }
  return std::make_unique<Isolines>(options, cost);
}

const PlannerRegistry::Add kAdded({
    .name = "isolines",
    .summary = "Finds where a parameter passes the threshold, and maps that water",
    .options = {{.name = "side",
                 .default_value = "above",
                 .help = "The side of the threshold that matters",
                 .choices = {"above", "below"}},
                {.name = "form",
                 .default_value = "search",
                 .help = "Also look for isolines not yet seen, or work in the paper's rounds",
                 .choices = {"search", "paper"}},
                {.name = "assignment",
                 .default_value = "hungarian",
                 .help = "How tasks go to boats",
                 .choices = {"hungarian", "greedy"}},
                {.name = "cost",
                 .help = "Of a task to a boat; unset, error, or entropy in the paper's form",
                 .choices = kCosts}},
    .make = make,
    .outputs = [](const Options& options) { return PlannerOutputs{.level_set = side_of(options)}; },
    .role = PlannerRole::kContourSearch,
});

}  // namespace

}  // namespace flotilla::isolines
