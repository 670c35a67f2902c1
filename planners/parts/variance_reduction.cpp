#include "planners/parts/variance_reduction.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "planners/parts/routing.hpp"

namespace flotilla {

Tours tours_of_present_boats(const PlanRequest& request) {
  Tours saved = load_tours(request.memory);
  Tours tours;
  for (const BoatView& boat : request.boats) tours.insert(saved.extract(boat.name));
  return tours;
}

std::shared_ptr<const Model> model_after_tours(const PlanRequest& request, std::size_t parameter,
                                               const Tours& tours, Point here) {
  constexpr std::size_t kMostStops = 100;
  std::multimap<double, Point> by_distance;
  for (const auto& tour : tours) {
    for (const Point stop : tour.second) by_distance.emplace(distance_m(stop, here), stop);
  }
  Path stops;
  for (const auto& entry : by_distance) {
    if (stops.size() < kMostStops) stops.push_back(entry.second);
  }
  return request.models.model(parameter).conditioned_on({stops, {&request.time_s, 1}});
}

VarianceReduction::VarianceReduction(const PlanRequest& request, const Model& model,
                                     const Weight& weight, double step_m)
    : request_(request), step_m_(step_m) {
  // The variance is averaged over these, and a larger fleet needs finer ones.
  constexpr std::size_t kLeastTargets = 240;
  constexpr std::size_t kTargetsPerBoat = 8;
  constexpr std::size_t kMostTargets = 1000;
  const Path targets = request.water.spread_points(
      std::min(kLeastTargets + kTargetsPerBoat * request.boats.size(), kMostTargets));
  const ModelInputs inputs{targets, {&request.time_s, 1}};
  const Prediction field = model.predict(inputs);
  std::vector<double> weights(targets.size());
  std::vector<double> variances(targets.size());
  for (std::size_t i = 0; i < targets.size(); ++i) {
    weights[i] = weight(field.mean[i], field.sd[i]);
    variances[i] = weights[i] * field.sd[i] * field.sd[i];
  }
  forecast_ = model.forecast(inputs, weights);
  variance_ = variance_after({});
  choose_candidates(targets, variances);
}

void VarianceReduction::choose_candidates(std::span<const Point> targets,
                                          std::span<const double> variances) {
  constexpr double kTargetsApart = 1.5;
  const double apart_m =
      kTargetsApart * std::sqrt(request_.water.area_m2() / static_cast<double>(targets.size()));
  std::multimap<double, Point> ranked;
  for (std::size_t i = 0; i < targets.size(); ++i) ranked.emplace(-variances[i], targets[i]);
  for (const auto& entry : ranked) {
    const Point place = entry.second;
    const auto is_near = [&](Point candidate) { return distance_m(candidate, place) < apart_m; };
    if (std::ranges::none_of(candidates_, is_near) && request_.water.is_navigable(place))
      candidates_.push_back(place);
  }
}

double VarianceReduction::variance_after(std::span<const Point> stops) const {
  return forecast_->mean_variance({stops, {&request_.time_s, 1}}, {});
}

std::optional<VarianceReduction::Trip> VarianceReduction::trip(const BoatView& boat,
                                                               Point goal) const {
  constexpr double kLeastSteps = 0.75;
  // Charged to every trip, so that a rich place further off can outbid a poor one close by.
  constexpr double kOverheadSteps = 1;
  constexpr double kMostStops = 12;
  if (!may_visit(request_, boat, goal)) return std::nullopt;
  const Path way = way_towards(request_.water, boat.position, goal);
  if (path_length_m(way) < kLeastSteps * step_m_) return std::nullopt;
  const double trip_m = std::min(path_length_m(way), boat.range_left_m);
  Trip trip;
  const double spacing_m = std::max(step_m_, trip_m / kMostStops);
  for (const Waypoint& waypoint : stops_along(path_head(way, trip_m), spacing_m).waypoints) {
    if (waypoint.stop) trip.stops.push_back(waypoint.position);
  }
  trip.reduction_per_m = (variance_ - variance_after(trip.stops)) /
                         (std::max(trip_m, step_m_) + kOverheadSteps * step_m_);
  return trip;
}

bool may_visit(const PlanRequest& request, const BoatView& boat, Point place) {
  return (!request.goal.must_return || may_reach(request.goal, boat, place)) &&
         request.water.part_of(place) == request.water.part_of(boat.position);
}

FollowRoute random_step(const PlanRequest& request, const BoatView& boat, double step_m, Rng& rng) {
  const Point goal = random_place(request.water, boat.position, rng);
  return stops_along(way_towards(request.water, boat.position, goal), step_m, 1);
}

}  // namespace flotilla
