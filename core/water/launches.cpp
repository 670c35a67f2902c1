#include "core/water/launches.hpp"

#include <algorithm>
#include <cmath>
#include <queue>
#include <utility>
#include <vector>

namespace flotilla {
namespace {

/// A part gets a boat of its own once its area is this share of what each other boat covers. Water
/// with no boat is not mapped at all, which costs far more than a thinner survey of the rest.
constexpr double kLeastShareOfOneBoat = 0.1;

/// Boats for each part, by Adams's divisor method (Balinski and Young, Fair Representation, 1982).
/// Its first divisor is not 0, so that a puddle gets no boat.
std::vector<std::size_t> boats_by_part(std::span<const Polygon> parts, std::size_t boats) {
  std::vector<std::size_t> counts(parts.size());
  // The method never gives a part less than its quota of these, so they need no queue.
  const auto certain = static_cast<double>(boats - std::min(boats, parts.size()));
  const double total_m2 = area_m2(parts);
  std::priority_queue<std::pair<double, std::size_t>> claims;
  std::vector<double> areas_m2;
  const auto claim = [&](std::size_t part) {
    const double divisor = std::max(static_cast<double>(counts[part]), kLeastShareOfOneBoat);
    claims.emplace(areas_m2[part] / divisor, part);
  };
  for (std::size_t part = 0; part < parts.size(); ++part) {
    areas_m2.push_back(area_m2(parts[part]));
    counts[part] = static_cast<std::size_t>(certain * areas_m2[part] / total_m2);
    boats -= counts[part];
    claim(part);
  }
  for (; boats > 0; --boats) {
    const std::size_t part = claims.top().second;
    claims.pop();
    ++counts[part];
    claim(part);
  }
  return counts;
}

/// 0, 1/2, 1/4, 3/4, 1/8 and so on: each term halves one of the widest gaps.
double van_der_corput(std::size_t index) {
  double term = 0;
  for (double step = 0.5; index > 0; index /= 2, step /= 2) term += index % 2 == 1 ? step : 0;
  return term;
}

/// The longest shortest route in the largest part, by a double sweep: to the farthest node, and
/// from there to the farthest again.
double length_through_water_m(const Workspace& water) {
  Point end = along_shore(water, 0, 0);
  double length_m = 0;
  for (int sweep = 0; sweep < 2; ++sweep) {
    const std::vector<double> distances_m = water.node_distances_m(end);
    for (std::size_t node = 0; node < distances_m.size(); ++node) {
      if (!std::isfinite(distances_m[node]) || distances_m[node] <= length_m) continue;
      length_m = distances_m[node];
      end = water.nodes()[node];
    }
  }
  return length_m;
}

}  // namespace

Point along_shore(const Workspace& water, int part, double share) {
  const Path& ring = water.navigable_parts()[part].outer;
  const double shore_m = path_length_m(ring) + distance_m(ring.back(), ring.front());
  double to_go_m = (share - std::floor(share)) * shore_m;
  for (std::size_t i = 0; i < ring.size(); ++i) {
    const Point next = ring[(i + 1) % ring.size()];
    const double edge_m = distance_m(ring[i], next);
    if (to_go_m < edge_m) return between(ring[i], next, to_go_m / edge_m);
    to_go_m -= edge_m;
  }
  return ring.front();
}

Point default_launch(const Workspace& water, std::size_t slot, std::size_t boats, double offset) {
  boats = std::max<std::size_t>(boats, 1);
  const std::vector<std::size_t> counts = boats_by_part(water.navigable_parts(), boats);
  std::size_t rank = slot % boats;
  int part = 0;
  for (; rank >= counts[part]; ++part) rank -= counts[part];
  const double gaps = static_cast<double>(rank) + van_der_corput(slot / boats);
  return along_shore(water, part, offset + gaps / static_cast<double>(counts[part]));
}

Point default_launch_near(const Workspace& water, std::size_t slot, std::size_t boats, Point base,
                          double reach_m) {
  const int part = water.part_of(base);
  const Point nearest = water.nearest_navigable(base, part);
  const Path& ring = water.navigable_parts()[part].outer;
  std::vector<std::pair<Point, Point>> stretches;
  double total_m = 0;
  for (std::size_t i = 0; i < ring.size(); ++i) {
    // The part of the edge that is inside the circle, as distances along it.
    const Point edge = ring[(i + 1) % ring.size()] - ring[i];
    const Point course = edge * (1 / length_m(edge));
    const double abeam_m = cross(course, base - ring[i]);
    const double half_chord_m = std::sqrt(std::max(reach_m * reach_m - abeam_m * abeam_m, 0.0));
    const double from_m = std::max(dot(course, base - ring[i]) - half_chord_m, 0.0);
    const double to_m = std::min(dot(course, base - ring[i]) + half_chord_m, length_m(edge));
    if (to_m <= from_m) continue;
    stretches.emplace_back(ring[i] + course * from_m, ring[i] + course * to_m);
    total_m += to_m - from_m;
  }
  if (slot == 0 || stretches.empty()) return nearest;

  boats = std::max<std::size_t>(boats, 1);
  const double gaps = static_cast<double>(slot % boats) + van_der_corput(slot / boats);
  double to_go_m = total_m * gaps / static_cast<double>(boats);
  std::ranges::rotate(stretches, std::ranges::min_element(stretches, {}, [&](const auto& stretch) {
                        return distance_m(stretch.first, nearest);
                      }));
  for (const auto& [from, to] : stretches) {
    if (to_go_m < distance_m(from, to)) return between(from, to, to_go_m / distance_m(from, to));
    to_go_m -= distance_m(from, to);
  }
  return nearest;
}

double default_range_m(const Workspace& water) {
  return std::max(2 * std::sqrt(water.area_m2()), length_through_water_m(water));
}

UnreachedWater unreached_water(const Workspace& water, std::span<const Reach> boats) {
  constexpr std::size_t kPlaces = 4000;
  const std::vector<double> spare_m = water.node_spare_range_m(boats);
  const std::vector<Point> places = water.spread_points(kPlaces);
  double cut_off = 0;
  double out_of_range = 0;
  for (const Point place : places) {
    const std::size_t node = water.nearest_node(place);
    // A creek or pond that is too narrow to navigate has a nearest node, but no route to it.
    const bool joined = std::isfinite(spare_m[node]) &&
                        (water.is_navigable(place) || water.route(place, water.nodes()[node]));
    if (!joined) ++cut_off;
    if (joined && spare_m[node] < 0) ++out_of_range;
  }
  const auto count = static_cast<double>(places.size());
  return {cut_off / count, out_of_range / count};
}

}  // namespace flotilla
