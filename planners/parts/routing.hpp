#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/planner.hpp"

namespace flotilla {

/// The first `length_m` of a path that is not empty, or all of it.
Path path_head(std::span<const Point> path, double length_m);

/// The way through water to the navigable place nearest `to` that can be reached from `from`.
/// Just `from` if there is none.
Path way_towards(const Workspace& water, Point from, Point to);

/// Follows `path` from its second point, stopping every `spacing_m` and at its end.
/// It ends early at stop number `most_stops`.
FollowRoute stops_along(std::span<const Point> path, double spacing_m,
                        std::size_t most_stops = SIZE_MAX);

/// Likewise, but in equal steps of about `spacing_m`.
FollowRoute even_stops_along(std::span<const Point> path, double spacing_m);

/// The stops of a task, in order.
Path stops_of(const Task& task);

/// The range that a boat at `position` must keep: its way home, or none if it need not return.
double range_to_keep_m(const Workspace& water, const MissionGoal& goal, const BoatView& boat,
                       Point position);
inline double range_to_keep_m(const PlanRequest& request, const BoatView& boat, Point position) {
  return range_to_keep_m(request.water, request.goal, boat, position);
}

/// How far along `path` a boat with `range_m` can go and still keep the range that it must.
double affordable_m(const Workspace& water, const MissionGoal& goal, const BoatView& boat,
                    std::span<const Point> path, double range_m);
inline double affordable_m(const PlanRequest& request, const BoatView& boat,
                           std::span<const Point> path, double range_m) {
  return affordable_m(request.water, request.goal, boat, path, range_m);
}

/// False only if the boat surely cannot afford `place`. Cheap, because it ignores land.
bool may_reach(const MissionGoal& goal, const BoatView& boat, Point place);

/// Whether the boat has only just joined, and has measured nothing yet.
bool is_newcomer(const BoatView& boat);

/// One stop, where the boat is.
FollowRoute measure_here(const BoatView& boat);

/// A place drawn evenly from the navigable water of the part in which `from` lies.
Point random_place(const Workspace& water, Point from, Rng& rng);

/// About the distance between neighbouring nodes of the map.
double node_spacing_m(const Workspace& water);

}  // namespace flotilla
