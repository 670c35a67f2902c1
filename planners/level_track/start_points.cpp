#include "planners/level_track/start_points.hpp"

#include <algorithm>
#include <cmath>

#include "core/level/tracker.hpp"
#include "core/point_index.hpp"
#include "planners/parts/contours.hpp"
#include "planners/parts/routing.hpp"

namespace flotilla::level_track {

bool StartPoints::has_clearance(Point place) const {
  return request_.water.clearance_m(place) >
         request_.water.spec().shore_margin_m + clearance_needed_m();
}

bool StartPoints::can_afford(const BoatView& boat, Point place) const {
  constexpr double kFewestSteps = 10;
  return may_reach(request_.goal, boat, place) &&
         request_.water.route_length_m(boat.position, place) + kFewestSteps * settings_.step_m +
                 range_to_keep_m(request_, boat, place) <
             boat.range_left_m;
}

std::optional<Point> StartPoints::start_for(const BoatView& boat, const Memory& memory,
                                            bool only_new) const {
  const std::size_t focus = request_.goal.focus;
  const Extremes& seen = request_.extremes[focus];
  if (seen.lowest > settings_.level || seen.highest < settings_.level) return {};
  const double apart_m = request_.goal.stop_spacing_m;
  Path stops;
  for (const Sample& sample : request_.samples) stops.push_back(sample.position);
  const PointIndex sampled(stops);
  const auto is_free = [&](Point place) {
    if (only_new && std::sqrt(sampled.nearest(place).squared_m2) < clearance_needed_m())
      return false;
    const auto is_near = [&](Point other) { return distance_m(place, other) < apart_m; };
    return std::ranges::none_of(memory.failed_starts, is_near) &&
           std::ranges::none_of(memory.teams, is_near, &Team::rendezvous);
  };

  // A long contour is worth a longer way to it.
  std::multimap<double, Point> by_cost;
  for (const Path& line : model_contours(request_, request_.models.model(focus), settings_.level)) {
    const double reward_m = std::min(path_length_m(line), boat.range_left_m) / 2;
    for (const Point place : line)
      by_cost.emplace(distance_m(boat.position, place) - reward_m, place);
  }
  for (const auto& [cost_m, place] : by_cost) {
    if (has_clearance(place) && is_free(place) && can_afford(boat, place)) return place;
  }
  return {};
}

bool StartPoints::was_on_contour(const Team& team) const {
  Extremes seen;
  for (const auto& member : team.boats) {
    for (const Sample* sample : latest(member.first, level::Tracker::kLostAfterSteps / 2)) {
      const double value = sample->values[request_.goal.focus];
      seen = {std::fmin(seen.lowest, value), std::fmax(seen.highest, value)};
    }
  }
  return seen.lowest - std::abs(settings_.swing) <= settings_.level &&
         seen.highest + std::abs(settings_.swing) >= settings_.level;
}

std::optional<Point> StartPoints::last_clear_stop(const BoatView& boat, std::size_t stops) const {
  for (const Sample* sample : latest(boat.name, stops)) {
    if (has_clearance(sample->position)) return sample->position;
  }
  return {};
}

/// Newest first.
std::vector<const Sample*> StartPoints::latest(const std::string& boat, std::size_t stops) const {
  std::vector<const Sample*> samples;
  for (std::size_t i = request_.samples.size(); i > 0 && samples.size() < stops; --i) {
    if (request_.samples[i - 1].source == boat) samples.push_back(&request_.samples[i - 1]);
  }
  return samples;
}

}  // namespace flotilla::level_track
