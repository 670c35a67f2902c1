#include "planners/horizon/route/route.hpp"

#include <algorithm>
#include <cmath>

namespace flotilla::horizon {
namespace {

/// Of the allowance: a length that is too small to matter.
constexpr double kNegligible = 1e-3;

}  // namespace

Route::Route(const WaterMap& water, const BoatView& boat, Allowance allowance,
             const Path& waypoints)
    : water_(&water),
      allowance_(allowance),
      part_(water.part_of(boat.position)),
      points_{water.nearest_navigable(boat.position, part_)},
      bends_(waypoints.size() + 1) {
  points_.insert(points_.end(), waypoints.begin(), waypoints.end());
  points_.push_back(water.nearest_navigable(boat.home, part_));
  allowance_.length_m -= distance_m(boat.position, points_.front()) +
                         allowance.home_share * distance_m(boat.home, points_.back());
  for (std::size_t leg = 0; leg < bends_.size(); ++leg) find_way(leg);
}

Path Route::leg_path(std::size_t leg) const {
  Path path = bends_[leg];
  path.insert(path.begin(), leg_start(leg));
  path.push_back(leg_end(leg));
  return path;
}

double Route::leg_m(const Path& points, std::size_t leg) const {
  const Path& bends = bends_[leg];
  if (bends.empty()) return distance_m(points[leg], points[leg + 1]);
  return distance_m(points[leg], bends.front()) + path_length_m(bends) +
         distance_m(bends.back(), points[leg + 1]);
}

double Route::length_m(const Path& points) const {
  double total_m = 0;
  for (std::size_t leg = 0; leg < bends_.size(); ++leg) {
    total_m += leg_share(leg) * leg_m(points, leg);
  }
  return total_m;
}

void Route::find_way(std::size_t leg) {
  bends_[leg].clear();
  if (leg_share(leg) == 0) return;
  if (const auto way = water_->route(leg_start(leg), leg_end(leg)); way && way->size() > 2) {
    bends_[leg].assign(way->begin() + 1, way->end() - 1);
  }
}

Route::Detour Route::cheapest_detour(Point place) const {
  Detour best;
  Point from = points_.front();
  double from_m = distance_m(from, place);
  for (std::size_t leg = 0; leg < bends_.size(); ++leg) {
    const auto consider = [&](Point to) {
      const double to_m = distance_m(to, place);
      const double extra_m = from_m + leg_share(leg) * (to_m - distance_m(from, to));
      if (extra_m < best.extra_m) best = {leg, extra_m};
      from = to;
      from_m = to_m;
    };
    for (const Point bend : bends_[leg]) consider(bend);
    consider(leg_end(leg));
  }
  return best;
}

/// The leg's bends are shared between its halves, so that a long way is seldom routed again.
void Route::insert(std::size_t leg, Point waypoint) {
  const Path way = leg_path(leg);
  const auto extra_m = [&](std::size_t i) {
    return distance_m(way[i], waypoint) + distance_m(waypoint, way[i + 1]) -
           distance_m(way[i], way[i + 1]);
  };
  std::size_t nearest = 0;
  for (std::size_t i = 1; i + 1 < way.size(); ++i) {
    if (extra_m(i) < extra_m(nearest)) nearest = i;
  }
  const auto before = static_cast<std::ptrdiff_t>(nearest);
  bends_[leg].assign(way.begin() + before + 1, way.end() - 1);
  bends_.emplace(bends_.begin() + static_cast<std::ptrdiff_t>(leg), way.begin() + 1,
                 way.begin() + before + 1);
  points_.insert(points_.begin() + static_cast<std::ptrdiff_t>(leg) + 1, waypoint);
  pull_taut(leg);
  pull_taut(leg + 1);
}

void Route::erase(std::size_t waypoint) {
  points_.erase(points_.begin() + static_cast<std::ptrdiff_t>(waypoint) + 1);
  bends_.erase(bends_.begin() + static_cast<std::ptrdiff_t>(waypoint));
  find_way(waypoint);
}

bool Route::reverse_if_shorter(std::size_t first_leg, std::size_t last_leg) {
  const double share = leg_share(last_leg);
  const double to_beat_m =
      leg_m(first_leg) + share * leg_m(last_leg) - kNegligible * std::abs(allowance_.length_m);
  const auto reversed_m = [&](const auto& measure) {
    return measure(leg_start(first_leg), leg_start(last_leg)) +
           (share > 0 ? share * measure(leg_end(first_leg), leg_end(last_leg)) : 0);
  };
  const auto through_water = [&](Point a, Point b) { return water_->route_length_m(a, b); };
  if (reversed_m(distance_m) >= to_beat_m || reversed_m(through_water) >= to_beat_m) return false;
  std::ranges::reverse(std::span(points_).subspan(first_leg + 1, last_leg - first_leg));
  const auto between_legs = std::span(bends_).subspan(first_leg + 1, last_leg - first_leg - 1);
  std::ranges::reverse(between_legs);
  for (Path& bends : between_legs) std::ranges::reverse(bends);
  find_way(first_leg);
  find_way(last_leg);
  return true;
}

void Route::two_opt() {
  constexpr int kMaxPasses = 4;
  bool changed = true;
  for (int pass = 0; changed && pass < kMaxPasses; ++pass) {
    changed = false;
    for (std::size_t first = 0; first < bends_.size(); ++first) {
      for (std::size_t last = first + 2; last < bends_.size(); ++last) {
        changed = reverse_if_shorter(first, last) || changed;
      }
    }
  }
}

/// The balance of springs that tie each waypoint to its wanted place, against a string at
/// `tension_m` through them all. Taking the string's directions from `shape` makes it a tridiagonal
/// system.
Path Route::contracted(const Path& wanted, const Path& shape, double tension_m) const {
  const std::size_t size = wanted.size();
  std::vector<double> diagonal(size, 1);
  std::vector<double> coupling(size);  // Between each point and the next.
  Path points = wanted;
  const auto is_free = [&](std::size_t point) { return point > 0 && point + 1 < size; };
  const auto stiffness = [&](std::size_t leg, Point a, Point b) {
    return leg_share(leg) * tension_m /
           std::max(distance_m(a, b), kNegligible * allowance_.length_m);
  };
  const auto tie = [&](std::size_t leg, std::size_t point, Point anchor) {
    if (!is_free(point)) return;
    const double pull = stiffness(leg, shape[point], anchor);
    diagonal[point] += pull;
    points[point] = points[point] + anchor * pull;
  };
  for (std::size_t leg = 0; leg + 1 < size; ++leg) {
    const Path& bends = bends_[leg];
    if (bends.empty() && is_free(leg) && is_free(leg + 1)) {
      coupling[leg] = stiffness(leg, shape[leg], shape[leg + 1]);
      diagonal[leg] += coupling[leg];
      diagonal[leg + 1] += coupling[leg];
    } else {
      tie(leg, leg, bends.empty() ? wanted[leg + 1] : bends.front());
      tie(leg, leg + 1, bends.empty() ? wanted[leg] : bends.back());
    }
  }
  for (std::size_t i = 1; i < size; ++i) {
    const double factor = coupling[i - 1] / diagonal[i - 1];
    diagonal[i] -= factor * coupling[i - 1];
    points[i] = points[i] + points[i - 1] * factor;
  }
  for (std::size_t i = size - 1; i-- > 0;) {
    points[i] = (points[i] + points[i + 1] * coupling[i]) * (1 / diagonal[i]);
  }
  return points;
}

/// Length is convex in the waypoints, so one tension gives the nearest route that is short enough.
Path Route::within_allowance(const Path& wanted) const {
  constexpr int kMostRounds = 12;
  const double wanted_m = length_m(wanted);
  const double excess_m = wanted_m - allowance_.length_m;
  if (excess_m <= 0 || allowance_.length_m <= 0) return wanted;
  Path points = wanted;
  double tension_m = 2 * excess_m / static_cast<double>(wanted.size());
  for (int round = 0; round < kMostRounds; ++round) {
    points = contracted(wanted, points, tension_m);
    const double saved_m = wanted_m - length_m(points);
    if (std::abs(saved_m - excess_m) < kNegligible * allowance_.length_m / 4) break;
    tension_m *= std::min(excess_m / std::max(saved_m, 0.0), 4.0);
  }
  return points;
}

/// A waypoint slides along the shore, and never jumps over land.
Point Route::slid(Point from, Point to) const {
  if (from == to || water_->is_clear(from, to)) return to;
  const Point afloat = water_->nearest_navigable(to, part_);
  return water_->is_clear(from, afloat) ? afloat : from;
}

void Route::move_towards(std::span<const Point> wanted) {
  Path points = points_;
  for (std::size_t i = 0; i < wanted.size(); ++i) points[i + 1] = slid(points_[i + 1], wanted[i]);
  const Path within = within_allowance(points);
  for (std::size_t i = 1; i <= wanted.size(); ++i) points_[i] = slid(points[i], within[i]);
}

/// After a small move most legs round the same corners, which is far cheaper to check than to
/// route.
void Route::pull_taut(std::size_t leg) {
  Path& bends = bends_[leg];
  const Point start = leg_start(leg);
  const Point end = leg_end(leg);
  while (!bends.empty() && water_->is_clear(start, bends.size() > 1 ? bends[1] : end)) {
    bends.erase(bends.begin());
  }
  while (bends.size() > 1 && water_->is_clear(bends[bends.size() - 2], end)) bends.pop_back();
  if (bends.empty() || !water_->is_clear(start, bends.front()) ||
      !water_->is_clear(bends.back(), end)) {
    find_way(leg);
  }
}

void Route::pull_taut() {
  for (std::size_t leg = 0; leg < bends_.size(); ++leg) pull_taut(leg);
}

}  // namespace flotilla::horizon
