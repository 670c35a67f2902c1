#include "core/mission/separation.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace flotilla {
namespace {

/// Routes run along the margin's edge, so a fix is as often just inside it as not.
Point navigable_start(const Workspace& workspace, Point from) {
  return workspace.nearest_navigable(from, workspace.part_of(from));
}

/// The corners of an octagon round each neighbour, where they are free and on the water.
Path passing_places(const Workspace& workspace, int part, std::span<const Neighbour> neighbours,
                    double keep_m) {
  constexpr std::size_t kMaxPassed = 12;
  constexpr int kCorners = 8;
  constexpr double kLeeway = 1.06;  // So that a fix which wanders does not close the way again.
  const double turn_rad = 2 * std::numbers::pi / kCorners;
  Path places;
  for (const Neighbour& passed : neighbours.first(std::min(neighbours.size(), kMaxPassed))) {
    const double radius_m = (keep_m + passed.uncertainty_m) * kLeeway / std::cos(turn_rad / 2);
    for (int corner = 0; corner < kCorners; ++corner) {
      const Point wanted = passed.position + unit_vector(corner * turn_rad) * radius_m;
      const Point place = workspace.nearest_navigable(wanted, part);
      const auto is_too_near = [&](const Neighbour& other) {
        return distance_m(place, other.position) <= keep_m + other.uncertainty_m;
      };
      if (distance_m(place, wanted) < radius_m && std::ranges::none_of(neighbours, is_too_near))
        places.push_back(place);
    }
  }
  return places;
}

}  // namespace

SeparationRule separation_rule(double separation_m, double gps_error_m, double speed_mps) {
  constexpr double kErrorsInBound = 3;
  constexpr double kSpareM = 0.5;  // So that the recorded tracks, which are thinned, show it too.
  constexpr double kHearingInKeeps = 8;
  constexpr double kHearingS = 50;  // Of sailing: two boats that close on each other for a lease.
  if (separation_m == 0) return {};
  const double keep_m = separation_m + 2 * kErrorsInBound * gps_error_m + kSpareM;
  return {keep_m, kHearingInKeeps * keep_m + kHearingS * speed_mps};
}

double free_run_m(Point from, Point course, std::span<const Neighbour> neighbours, double keep_m) {
  constexpr double kWidestBearingSine = 0.7;  // Leaves a quarter of all courses to escape by.
  double run_m = HUGE_VAL;
  for (const Neighbour& other : neighbours) {
    const Point offset = other.position - from;
    const double apart_m = length_m(offset);
    const double ahead_m = dot(offset, course);
    const double radius_m = keep_m + other.uncertainty_m;
    if (apart_m <= radius_m) {
      // All the places where it may be must lie abaft the beam.
      if (ahead_m > -std::min(other.uncertainty_m, kWidestBearingSine * apart_m)) return 0;
    } else if (const double abeam_m = cross(course, offset);
               ahead_m > 0 && std::abs(abeam_m) < radius_m) {
      run_m = std::min(run_m, ahead_m - std::sqrt(radius_m * radius_m - abeam_m * abeam_m));
    }
  }
  return run_m;
}

bool is_free(Point from, Point to, std::span<const Neighbour> neighbours, double keep_m) {
  const double leg_m = distance_m(from, to);
  return leg_m == 0 || free_run_m(from, (to - from) * (1 / leg_m), neighbours, keep_m) >= leg_m;
}

std::optional<Path> detour(const Workspace& workspace, Point from, Point to,
                           std::span<const Neighbour> neighbours, double keep_m) {
  constexpr double kPortPenalty = 1.5;
  struct Node {
    Point position;
    double cost_m = HUGE_VAL;
    const Node* previous = nullptr;
    bool settled = false;
  };
  const Point start = navigable_start(workspace, from);
  std::vector<Node> nodes = {{from, 0}, {to}};
  for (const Point place : passing_places(workspace, workspace.part_of(from), neighbours, keep_m))
    nodes.push_back({place});

  // Edges are tested only when they would help, since nearly all the cost is there.
  const auto estimate_m = [&](const Node& node) {
    return node.settled ? HUGE_VAL : node.cost_m + distance_m(node.position, to);
  };
  while (!nodes[1].settled) {
    Node& best = *std::ranges::min_element(nodes, {}, estimate_m);
    if (estimate_m(best) == HUGE_VAL) return {};
    best.settled = true;
    for (Node& next : nodes) {
      const bool to_port = cross(to - from, next.position - from) > 0;
      const double cost_m =
          best.cost_m + distance_m(best.position, next.position) * (to_port ? kPortPenalty : 1);
      if (next.settled || cost_m >= next.cost_m ||
          !is_free(best.position, next.position, neighbours, keep_m) ||
          !workspace.is_clear(best.previous == nullptr ? start : best.position,
                              &next == &nodes[1] ? navigable_start(workspace, to) : next.position))
        continue;
      next.cost_m = cost_m;
      next.previous = &best;
    }
  }
  Path path;
  for (const Node* node = &nodes[1]; node->previous != nullptr; node = node->previous)
    path.push_back(node->position);
  std::ranges::reverse(path);
  return path;
}

double longest_narrows_m(const Workspace& workspace, const Path& path, double keep_m) {
  constexpr double kRoomInKeeps = 1.2;
  double longest_m = 0;
  double run_m = 0;
  for (std::size_t i = 1; i < path.size(); ++i) {
    const double leg_m = distance_m(path[i - 1], path[i]);
    const Point leg = path[i] - path[i - 1];
    for (double along_m = 0; along_m < leg_m;) {
      const Point place = between(path[i - 1], path[i], along_m / leg_m);
      const Point abeam = Point{leg.y, -leg.x} * (kRoomInKeeps * keep_m / leg_m);
      const double open_m = workspace.clearance_m(place) - workspace.margin_m();
      const double step_m = std::min(std::max(2 * keep_m, open_m), leg_m - along_m);
      const bool has_room =
          workspace.is_navigable(place + abeam) || workspace.is_navigable(place - abeam);
      run_m = has_room ? 0 : run_m + step_m;
      longest_m = std::max(longest_m, run_m);
      along_m += step_m;
    }
  }
  return longest_m;
}

std::optional<Point> retreat(const Workspace& workspace, Point from, Point other, double run_m,
                             std::span<const Neighbour> neighbours, double keep_m) {
  constexpr int kCourses = 24;
  constexpr double kLeastGain = 0.05;  // Of `run_m`.
  const Point start = navigable_start(workspace, from);
  std::optional<Point> best;
  double best_m = distance_m(from, other) + kLeastGain * run_m;
  for (int i = 0; i < kCourses; ++i) {
    const Point course = unit_vector(2 * std::numbers::pi * i / kCourses);
    const Point place =
        from + course * std::min(run_m, free_run_m(from, course, neighbours, keep_m));
    if (distance_m(place, other) <= best_m || !workspace.is_clear(start, place)) continue;
    best = place;
    best_m = distance_m(place, other);
  }
  return best;
}

}  // namespace flotilla
