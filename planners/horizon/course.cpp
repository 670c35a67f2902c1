#include "planners/horizon/course.hpp"

#include <algorithm>
#include <cmath>

namespace flotilla::horizon {
namespace {

/// Of the allowance: a length that is too small to matter.
constexpr double kNegligible = 1e-3;

}  // namespace

Course::Course(const WaterMap& water, const BoatView& boat, Allowance allowance, const Path& stops)
    : water_(&water),
      boat_(&boat),
      allowance_(allowance),
      part_(water.part_of(boat.position)),
      points_{water.nearest_navigable(boat.position, part_)},
      bends_(stops.size() + 1) {
  points_.insert(points_.end(), stops.begin(), stops.end());
  points_.push_back(water.nearest_navigable(boat.home, part_));
  allowance_.length_m -= distance_m(boat.position, points_.front()) +
                         allowance.home_share * distance_m(boat.home, points_.back());
  for (std::size_t leg = 0; leg < bends_.size(); ++leg) route(leg);
}

Path Course::leg_path(std::size_t leg) const {
  Path path = bends_[leg];
  path.insert(path.begin(), leg_start(leg));
  path.push_back(leg_end(leg));
  return path;
}

double Course::leg_m(const Path& points, std::size_t leg) const {
  const Path& bends = bends_[leg];
  if (bends.empty()) return distance_m(points[leg], points[leg + 1]);
  return distance_m(points[leg], bends.front()) + path_length_m(bends) +
         distance_m(bends.back(), points[leg + 1]);
}

double Course::length_m(const Path& points) const {
  double total_m = 0;
  for (std::size_t leg = 0; leg < bends_.size(); ++leg) {
    total_m += leg_share(leg) * leg_m(points, leg);
  }
  return total_m;
}

void Course::route(std::size_t leg) {
  bends_[leg].clear();
  if (leg_share(leg) == 0) return;
  if (const auto way = water_->route(leg_start(leg), leg_end(leg)); way && way->size() > 2) {
    bends_[leg].assign(way->begin() + 1, way->end() - 1);
  }
}

/// After a small move most legs round the same corners, which is far cheaper to check than to
/// route.
void Course::pull_taut(std::size_t leg) {
  Path& bends = bends_[leg];
  const Point start = leg_start(leg);
  const Point end = leg_end(leg);
  while (!bends.empty() && water_->is_clear(start, bends.size() > 1 ? bends[1] : end)) {
    bends.erase(bends.begin());
  }
  while (bends.size() > 1 && water_->is_clear(bends[bends.size() - 2], end)) bends.pop_back();
  if (bends.empty() || !water_->is_clear(start, bends.front()) ||
      !water_->is_clear(bends.back(), end)) {
    route(leg);
  }
}

void Course::insert(std::size_t leg, Point stop) {
  points_.insert(points_.begin() + static_cast<std::ptrdiff_t>(leg) + 1, stop);
  bends_.emplace(bends_.begin() + static_cast<std::ptrdiff_t>(leg));
  route(leg);
  route(leg + 1);
}

void Course::drop_closest() {
  std::size_t shortest = stops().size() - 1;
  for (std::size_t leg = 1; leg < stops().size(); ++leg) {
    if (leg_m(leg) < leg_m(shortest)) shortest = leg;
  }
  points_.erase(points_.begin() + static_cast<std::ptrdiff_t>(shortest) + 1);
  bends_.erase(bends_.begin() + static_cast<std::ptrdiff_t>(shortest));
  route(shortest);
}

bool Course::reverse_if_shorter(std::size_t first_leg, std::size_t last_leg) {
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
  for (std::size_t leg = first_leg; leg <= last_leg; ++leg) route(leg);
  return true;
}

void Course::untangle() {
  constexpr int kMostPasses = 4;
  bool changed = true;
  for (int pass = 0; changed && pass < kMostPasses; ++pass) {
    changed = false;
    for (std::size_t first = pinned_; first < bends_.size(); ++first) {
      for (std::size_t last = first + 2; last < bends_.size(); ++last) {
        changed = reverse_if_shorter(first, last) || changed;
      }
    }
  }
}

/// The balance of springs that tie each stop to its wanted place, against a string at `tension_m`
/// through them all. Taking the string's directions from `shape` makes it a tridiagonal system.
Path Course::contracted(const Path& wanted, const Path& shape, double tension_m) const {
  const std::size_t size = wanted.size();
  std::vector<double> diagonal(size, 1);
  std::vector<double> coupling(size);  // Between each point and the next.
  Path points = wanted;
  const auto is_free = [&](std::size_t point) { return point > pinned_ && point + 1 < size; };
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

/// Length is convex in the stops, so one tension gives the nearest course that is short enough.
Path Course::within_allowance(const Path& wanted) const {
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

/// A stop slides along the shore, and never jumps over land.
Point Course::slid(Point from, Point to) const {
  if (water_->is_clear(from, to)) return to;
  for (const double share : {1.0, 0.3}) {
    const Point afloat = water_->nearest_navigable(between(from, to, share), part_);
    if (water_->is_clear(from, afloat)) return afloat;
  }
  return from;
}

void Course::move_towards(std::span<const Point> wanted) {
  Path points = points_;
  for (std::size_t stop = pinned_; stop < wanted.size(); ++stop) {
    points[stop + 1] = slid(points_[stop + 1], wanted[stop]);
  }
  points = within_allowance(points);
  for (std::size_t stop = pinned_; stop < wanted.size(); ++stop) {
    points_[stop + 1] = slid(points_[stop + 1], points[stop + 1]);
  }
  for (std::size_t leg = pinned_; leg < bends_.size(); ++leg) pull_taut(leg);
}

Path stops_of(const Courses& courses) {
  Path stops;
  for (const Course& course : courses) {
    stops.insert(stops.end(), course.stops().begin(), course.stops().end());
  }
  return stops;
}

}  // namespace flotilla::horizon
