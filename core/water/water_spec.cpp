#include "core/water/water_spec.hpp"

#include <algorithm>
#include <cmath>

#include "core/water/geometry/region.hpp"
#include "core/water/local_frame.hpp"

namespace flotilla {
namespace {

/// The first of 1, 2, 5, 10, 20... that is at least `value`.
double round_up(double value) {
  double decade = 1;
  while (decade * 5 < value) decade *= 10;
  return decade * (value <= decade ? 1 : value <= 2 * decade ? 2 : 5);
}

double cell_count(Box bounds, double cell_m) {
  const Point size = bounds.max - bounds.min;
  return (size.x / cell_m + 1) * (size.y / cell_m + 1);
}

Result<> validate_length(const char* name, double value_m) {
  if (value_m == 0 || (value_m >= 0.001 && value_m <= kMaxReachM)) return {};
  return invalid("{} is {}; give from 0.001 to {} metres, or 0 for the default", name, value_m,
                 kMaxReachM);
}

/// Repairing an outline takes time with the square of its size if all its edges are in a heap.
Result<> check_tangles(const WaterSpec& spec) {
  constexpr std::size_t kMaxNeighbours = 20'000'000;
  std::vector<Polygon> all = spec.water;
  all.insert(all.end(), spec.keep_out.begin(), spec.keep_out.end());
  const water::SegmentTree edges = water::edges_of(all);
  std::size_t neighbours = 0;
  std::size_t crossings = 0;
  for (const water::Segment& edge : edges.segments()) {
    const Box reach = edge.bounds();
    const bool too_many =
        edges.any([&](const Box& box) { return water::overlap(box, reach); },
                  [&](const water::Segment& other) {
                    if (&other <= &edge) return false;
                    return ++neighbours > kMaxNeighbours ||
                           (edge.crosses(other) && ++crossings > kMaxOutlineCrossings);
                  });
    if (too_many) {
      return invalid(
          "the map's outline is too tangled to repair (the limit is {} crossings); are its "
          "vertices in order along the shore?",
          kMaxOutlineCrossings);
    }
  }
  return {};
}

}  // namespace

Result<> validate(const WaterSpec& spec) {
  FLOTILLA_TRY(validate_length("cell_m", spec.cell_m));
  FLOTILLA_TRY(validate_length("shore_margin_m", spec.shore_margin_m));
  if (spec.origin && !(std::abs(spec.origin->lon) <= 180 && std::abs(spec.origin->lat) <= 90)) {
    return invalid("the map's origin, longitude {} and latitude {}, is not on Earth",
                   spec.origin->lon, spec.origin->lat);
  }
  std::size_t vertices = 0;
  for (const auto* polygons : {&spec.water, &spec.keep_out}) {
    for (const Path* ring : rings_of(*polygons)) {
      vertices += ring->size();
      for (const Point point : *ring) {
        if (std::abs(point.x) <= kMaxReachM && std::abs(point.y) <= kMaxReachM) continue;
        return invalid(
            "the map has a vertex at ({:.0f}, {:.0f}) m; the limit is {} km each way "
            "from its centre",
            point.x, point.y, kMaxReachM / 1000);
      }
    }
  }
  if (vertices > kMaxOutlineVertices) {
    return invalid("the map has {} vertices; simplify it to at most {}", vertices,
                   kMaxOutlineVertices);
  }
  return check_tangles(spec);
}

std::optional<Point> to_frame(std::optional<LonLat> origin, Point given) {
  if (origin && !(std::abs(given.x) <= 360 && std::abs(given.y) <= 90)) return std::nullopt;
  const Point point = origin ? to_local(*origin, {given.x, given.y}) : given;
  if (!(std::abs(point.x) <= kMaxReachM && std::abs(point.y) <= kMaxReachM)) return std::nullopt;
  return point;
}

std::string place_text(std::optional<LonLat> origin, Point position) {
  if (!origin) return fmt::format("[{:.1f}, {:.1f}]", position.x, position.y);
  const LonLat degrees = to_lon_lat(*origin, position);
  return fmt::format("[{:.6f}, {:.6f}]", degrees.lon, degrees.lat);
}

double default_cell_m(std::span<const Polygon> water) {
  constexpr double kMostCellsAcross = 800;
  constexpr double kSmallestCellM = 0.5;
  // A river or a scatter of ponds fills little of its grid, so the whole grid is bounded too.
  constexpr double kMostDefaultGridCells = kMaxGridCells / 10;
  const double wanted_m = std::sqrt(area_m2(water)) / kMostCellsAcross;
  double cell_m = wanted_m < kSmallestCellM / 2 ? kSmallestCellM : round_up(wanted_m);
  while (cell_count(bounds_of(water), cell_m) > kMostDefaultGridCells)
    cell_m = round_up(cell_m * 1.5);
  return cell_m;
}

double default_shore_margin_m(std::span<const Polygon> water) {
  constexpr double kMarginsInSize = 500;
  constexpr double kMarginsInMeanWidth = 80;
  constexpr double kLeastMarginM = 2;
  constexpr double kMostMarginM = 20;
  double shore_m = 0;
  for (const Path* ring : rings_of(water)) {
    shore_m += path_length_m(*ring) + distance_m(ring->back(), ring->front());
  }
  const double mean_width_m = 2 * area_m2(water) / shore_m;
  const double margin_m =
      std::min(std::sqrt(area_m2(water)) / kMarginsInSize, mean_width_m / kMarginsInMeanWidth);
  return std::clamp(std::ceil(margin_m), kLeastMarginM, kMostMarginM);
}

Result<> check_cell_size(Box bounds, double cell_m) {
  const Point size = bounds.max - bounds.min;
  if (cell_count(bounds, cell_m) > kMaxGridCells) {
    return invalid(
        "cell_m is {}, which makes a grid of {:.0f} by {:.0f} cells; the limit is {:.0f} "
        "million, so use larger cells",
        cell_m, size.x / cell_m, size.y / cell_m, kMaxGridCells / 1e6);
  }
  if (cell_m > std::max(size.x, size.y)) {
    return invalid("cell_m is {}, but the whole map is only {:.3g} m across; use smaller cells",
                   cell_m, std::max(size.x, size.y));
  }
  return {};
}

}  // namespace flotilla
