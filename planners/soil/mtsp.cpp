// Active learning in rounds, each shared out as a multiple travelling salesman problem. Boats are
// given one stop at a time, and a new round begins as soon as one of them has none left.

#include <algorithm>
#include <cmath>
#include <map>

#include "planners/parts/routing.hpp"
#include "planners/registry.hpp"
#include "planners/soil/memory.hpp"
#include "planners/soil/min_max_tours.hpp"
#include "planners/soil/selection.hpp"

namespace flotilla::soil {
namespace {

using Matrix = std::shared_ptr<const std::vector<double>>;

Matrix costs_between(const PlanRequest& request, const BoatView& boat, const Path& places) {
  std::vector<double> matrix;
  for (const Point place : places) {
    const std::optional<Point> stop = request.workspace_of(boat).stop_for(place);
    const std::vector<double> row =
        stop ? costs_m(request, boat, *stop, places) : std::vector<double>(places.size(), HUGE_VAL);
    matrix.insert(matrix.end(), row.begin(), row.end());
  }
  return std::make_shared<const std::vector<double>>(std::move(matrix));
}

/// A boat under way starts from its goal. Only the last round's tours end at home.
Salesman salesman_of(const PlanRequest& request, const BoatView& boat, const Path& places,
                     Matrix between_m, bool last_round) {
  const Workspace& workspace = request.workspace_of(boat);
  Salesman salesman{.to_end_m = std::vector<double>(places.size()),
                    .between_m = std::move(between_m),
                    .range_m = boat.range_left_m,
                    .speed_mps = boat.speed_mps,
                    .dwell_s = boat.dwell_s};
  Point start = boat.position;
  if (const Path goals = stops_of(boat.task); !boat.asking && !goals.empty()) {
    if (const double way_m = workspace.travel_costs_m(start, {&goals.back(), 1})[0];
        std::isfinite(way_m)) {
      start = goals.back();
      salesman.range_m -= way_m;
      salesman.busy_s = way_m / boat.speed_mps + boat.dwell_s;
    }
  }
  salesman.from_start_m = costs_m(request, boat, start, places);
  if (last_round && request.goal.must_return) {
    salesman.to_end_m = costs_home_m(request, boat, places);
    salesman.start_to_end_m = workspace.travel_costs_m(start, {&boat.home, 1})[0];
  }
  return salesman;
}

/// A round ends when a boat joins or leaves, or asks with no stop left.
bool is_round_under_way(const PlanRequest& request, const MtspMemory& memory) {
  return !memory.last_round && memory.tours.size() == request.boats.size() &&
         std::ranges::all_of(request.boats, [&](const BoatView& boat) {
           const auto tour = memory.tours.find(boat.name);
           return tour != memory.tours.end() && !(boat.asking && tour->second.empty());
         });
}

/// The last round stands while its tours hold all the stops left, though boats finish and leave.
/// Planned again, its last stops would go to the last boat, however far off they were.
bool is_last_round_planned(const PlanRequest& request, const MtspMemory& memory,
                           std::size_t stops_left) {
  std::size_t planned = 0;
  for (const BoatView& boat : request.boats) {
    if (!memory.tours.contains(boat.name)) return false;
    planned += memory.tours.at(boat.name).size();
  }
  return planned == stops_left && memory.last_round;
}

class Mtsp final : public Planner {
 public:
  explicit Mtsp(const Options& options)
      : selector_(options),
        error_weight_(options.number("error_weight")),
        generations_(options.integer("generations")) {}

  Result<Plan> plan(const PlanRequest& request, Rng& rng) const override {
    if (request.boats.empty()) return Plan{};
    MtspMemory memory = MtspMemory::load(request.memory);
    Tours& tours = memory.tours;
    for (const BoatView& boat : request.boats) {
      if (boat.asking && tours.contains(boat.name)) prune(request, boat, tours[boat.name]);
    }
    Path pool = open_places(request, rng);
    const std::size_t left =
        std::min<std::size_t>(pool.size(), request.stops_left.value_or(pool.size()));
    // A short last round could not even out the ways home.
    const bool last_round = left <= 2 * selector_.round_size(request);
    if (last_round ? !is_last_round_planned(request, memory, left)
                   : !is_round_under_way(request, memory)) {
      tours = new_round(request, pool, last_round ? left : selector_.round_size(request),
                        last_round, rng);
      memory.last_round = last_round;
    }

    for (const auto& [name, tour] : tours) {
      for (const Point place : tour) std::erase(pool, place);
    }
    Plan plan = answer_each(request, [&](std::size_t index) -> Task {
      const BoatView& boat = request.boats[index];
      Path& tour = tours[boat.name];
      if (tour.empty() && last_round && left < pool.size()) return Retire{};
      prune(request, boat, tour);
      if (tour.empty()) return own_choice(request, boat, selector_, pool);
      const Point next = tour.front();
      tour.erase(tour.begin());
      return FollowRoute{{{next}}};
    });
    plan.memory = memory.save();
    return plan;
  }

 private:
  /// Drops the stops that are measured, or that the boat can no longer afford.
  static void prune(const PlanRequest& request, const BoatView& boat, Path& tour) {
    const std::vector<double> bids = bids_m(request, boat, tour);
    Path kept;
    for (std::size_t i = 0; i < tour.size(); ++i) {
      if (std::isfinite(bids[i]) && !is_measured(request, tour[i])) kept.push_back(tour[i]);
    }
    tour = std::move(kept);
  }

  Tours new_round(const PlanRequest& request, const Path& pool, std::size_t visits, bool last_round,
                  Rng& rng) const {
    // With twice as many candidates as visits, travel has a say in which are visited.
    const bool weighs = error_weight_ < 1 && !selector_.is_random();
    TourProblem problem{.visits = visits, .error_weight = error_weight_};
    Path places;
    for (const auto& [place, utility] :
         selector_.select(request, pool, (weighs ? 2 : 1) * visits)) {
      places.push_back(place);
      problem.utility.push_back(utility);
    }
    std::map<const Workspace*, Matrix> by_area;  // Only looked up, so its order does not matter.
    for (const BoatView& boat : request.boats) {
      Matrix& between_m = by_area[&request.workspace_of(boat)];
      if (!between_m) between_m = costs_between(request, boat, places);
      problem.salesmen.push_back(salesman_of(request, boat, places, between_m, last_round));
    }
    constexpr int kLastRoundEffort = 5;  // It is larger, and no later round makes up for it.
    const TourSet found =
        min_max_tours(problem, (last_round ? kLastRoundEffort : 1) * generations_, rng);
    Tours tours;
    for (const BoatView& boat : request.boats) tours.try_emplace(boat.name);
    for (std::size_t boat = 0; boat < found.size(); ++boat) {
      for (const int site : found[boat]) tours[request.boats[boat].name].push_back(places[site]);
    }
    return tours;
  }

  Selector selector_;
  double error_weight_;
  int generations_;
};

const PlannerRegistry::Add kMtsp({
    .name = "mtsp",
    .summary = "Visits the least certain places in rounds, by tours whose longest is shortest",
    .options = selector_options(
        {{"error_weight", OptionSpec::Type::kNumber, "0.7",
          "From 0, for the quickest tours, to 1, for the least certain places", 0, 1},
         {"generations", OptionSpec::Type::kInteger, "300", "Of 48 sets of tours each", 1,
          100'000}}),
    .make = make_planner_from<Mtsp>,
});

}  // namespace
}  // namespace flotilla::soil
