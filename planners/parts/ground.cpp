#include "planners/parts/ground.hpp"

namespace flotilla {

Ground ground_of(const PlanRequest& request, const BoatView& boat) {
  return request.land != nullptr ? request.land->ground_of(boat.name) : Ground{&request.water};
}

PlanRequest on_own_area(const PlanRequest& request, const BoatView& boat) {
  return {*ground_of(request, boat).area,
          request.goal,
          request.boats,
          request.samples,
          request.models,
          request.memory,
          request.time_s,
          request.stops_left,
          request.work_budget,
          request.extremes,
          request.land,
          request.sites};
}

std::optional<Point> stop_for(const PlanRequest& request, const WaterMap& area, Point place) {
  if (!request.sites.empty()) return request.land->stop_for(place, area);
  return area.is_navigable(place) ? std::optional(place) : std::nullopt;
}

Path stops_of(const Task& task) {
  Path stops;
  if (const auto* route = std::get_if<FollowRoute>(&task)) {
    for (const auto& [position, stop] : route->waypoints) {
      if (stop) stops.push_back(position);
    }
  }
  return stops;
}

}  // namespace flotilla
