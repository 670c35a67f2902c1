#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "planners/baselines/lanes.hpp"
#include "planners/parts/point_index.hpp"
#include "planners/parts/routing.hpp"
#include "planners/parts/shares.hpp"
#include "planners/parts/tours.hpp"
#include "planners/registry.hpp"

namespace flotilla {
namespace {

/// Where samples have been taken, or will be on the given tours.
std::vector<Point> visited_places(const PlanRequest& request, const Tours& tours) {
  std::vector<Point> places;
  for (const Sample& sample : request.samples) places.push_back(sample.position);
  for (const auto& tour : tours)
    places.insert(places.end(), tour.second.begin(), tour.second.end());
  return places;
}

/// Whether a tenth of the fleet has joined, or left with work undone, since the tours were made.
bool fleet_has_changed(const PlanRequest& request, const Tours& tours) {
  auto changed = static_cast<std::size_t>(
      std::ranges::count_if(tours, [](const auto& tour) { return tour.second.size() > 1; }));
  for (const BoatView& boat : request.boats) {
    const auto tour = tours.find(boat.name);
    if (tour == tours.end()) ++changed;
    if (tour != tours.end() && tour->second.size() > 1) --changed;
  }
  return changed * 10 >= request.boats.size();
}

/// The boat as it will be when it next asks.
BoatView after_task(BoatView boat) {
  const auto* route = std::get_if<FollowRoute>(&boat.task);
  if (boat.asking || route == nullptr || route->waypoints.empty()) return boat;
  const Point end = route->waypoints.back().position;
  boat.range_left_m -= distance_m(boat.position, end);
  boat.position = end;
  return boat;
}

/// Drops the places that a stop already stands for, but never more than three quarters.
void drop_surveyed(std::vector<Point>& places, const PointIndex& visited, double radius_m) {
  if (places.empty()) return;
  std::vector<double> gaps_m2;
  gaps_m2.reserve(places.size());
  for (const Point place : places) gaps_m2.push_back(visited.nearest(place).squared_m2);
  const auto quartile = gaps_m2.begin() + 3 * gaps_m2.size() / 4;
  std::ranges::nth_element(gaps_m2, quartile);
  const double least_m2 = std::min(radius_m * radius_m, *quartile);
  std::erase_if(places, [&](Point place) { return visited.nearest(place).squared_m2 < least_m2; });
}

/// Shares the unsurveyed water among the whole fleet, and lays lanes in each share.
Tours lay_tours(const PlanRequest& request, bool all_stops) {
  constexpr double kRangeUsed = 0.98;    // No hull follows its line exactly.
  constexpr double kRangeToSpare = 1.1;  // Of what the lanes of a square grid need.
  const WaterMap& water = request.water;
  std::map<int, std::vector<BoatView>> crews;
  double fleet_range_m = 1;
  for (const BoatView& boat : request.boats) {
    BoatView& next = crews[water.part_of(boat.position)].emplace_back(after_task(boat));
    next.range_left_m = std::max(kRangeUsed * next.range_left_m, 0.0);
    fleet_range_m += next.range_left_m;
  }
  const double stops_left = request.stops_left ? *request.stops_left : 1e9;
  const double closest_m = request.goal.stop_spacing_m / (all_stops && request.stops_left ? 12 : 1);
  // With range to spare, stops make a square grid, and none is spent off the lanes.
  const double grid_m = std::sqrt(water.area_m2() / stops_left);
  const bool logs = request.goal.sample_every_m.has_value();
  const bool on_grid =
      !logs && grid_m > closest_m && fleet_range_m / stops_left > kRangeToSpare * grid_m;
  const double spacing_m = on_grid ? grid_m : std::max(closest_m, fleet_range_m / stops_left);
  const std::vector<Point> all = water.spread_points(2500 + 40 * request.boats.size());
  const double place_spacing_m = std::sqrt(water.area_m2() / static_cast<double>(all.size()));
  const double covered_m = std::sqrt(water.area_m2() * spacing_m / fleet_range_m) / 2;
  const PointIndex visited(visited_places(request, {}));

  Tours tours;
  for (const auto& [part, crew] : crews) {
    std::vector<Point> places = all;
    std::erase_if(places, [&, part = part](Point place) {
      return !water.is_navigable(place) || water.part_of(place) != part;
    });
    drop_surveyed(places, visited, covered_m);
    const auto shares = shares_by_range(water, std::move(places), crew);
    for (std::size_t i = 0; i < crew.size(); ++i) {
      const auto most_stops = static_cast<std::size_t>(
          std::max(1.0, std::round(stops_left * crew[i].range_left_m / fleet_range_m)));
      tours[crew[i].name] = lane_stops(
          request, crew[i], {shares[i], place_spacing_m, spacing_m, most_stops, !on_grid, logs});
    }
  }
  return tours;
}

/// Spends what the lanes leave of a boat's range on the widest gap between stops near it.
Task fill_gap(const PlanRequest& request, const BoatView& boat, const PointIndex& visited) {
  const int part = request.water.part_of(boat.position);
  const double spacing_m = request.goal.stop_spacing_m;
  std::optional<Point> goal;
  double best = 0;
  for (const Point node : request.water.nodes()) {
    const double away_m = distance_m(boat.position, node);
    if (away_m < spacing_m / 3) continue;
    if (request.goal.must_return && !may_reach(request.goal, boat, node)) continue;
    const double worth = std::sqrt(visited.nearest(node).squared_m2) / std::max(spacing_m, away_m);
    if (worth <= best || request.water.part_of(node) != part) continue;
    best = worth;
    goal = node;
  }
  if (!goal) return Retire{};
  return even_stops_along(way_towards(request.water, boat.position, *goal), spacing_m);
}

/// Boustrophedon coverage (Choset and Pignon, 1998), with the lanes as close as the range allows.
class Lawnmower final : public Planner {
 public:
  explicit Lawnmower(const Options& options) : all_stops_(options.flag("all_stops")) {}

  Result<Plan> plan(const PlanRequest& request, Rng& /*rng*/) const override {
    // Tours go out a stop at a time, so that a loss is soon noticed. A large fleet takes longer
    // pieces, because each answer rewrites the memory of all.
    const std::size_t piece = 1 + request.boats.size() / 16;
    Tours tours = load_tours(request.memory);
    bool fleet_checked = false;
    std::optional<PointIndex> visited;
    Plan plan = answer_each(request, [&](std::size_t index) -> Task {
      const BoatView& boat = request.boats[index];
      if (is_newcomer(boat)) return measure_here(boat);
      if (!std::exchange(fleet_checked, true) && fleet_has_changed(request, tours)) {
        tours = lay_tours(request, all_stops_);
      }
      const auto tour = tours.find(boat.name);
      if (tour != tours.end() && !tour->second.empty()) return take(tour->second, piece);
      if (!visited) visited.emplace(visited_places(request, tours));
      return fill_gap(request, boat, *visited);
    });
    plan.memory = save_tours(tours);
    return plan;
  }

 private:
  static FollowRoute take(Path& tour, std::size_t count) {
    FollowRoute route;
    for (std::size_t i = 0; i < std::min(count, tour.size()); ++i)
      route.waypoints.push_back({tour[i]});
    tour.erase(tour.begin(), tour.begin() + route.waypoints.size());
    return route;
  }

  bool all_stops_;
};

const PlannerRegistry::Add kLawnmower({
    .name = "lawnmower",
    .summary = "Parallel lanes that spend the whole range, shared among the boats",
    .options = {{"all_stops", OptionSpec::Type::kFlag, "false",
                 "Make all the stops that max_samples permits, up to 12 in a stop spacing"}},
    .make = make_planner_from<Lawnmower>,
});

}  // namespace
}  // namespace flotilla
