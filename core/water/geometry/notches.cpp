#include "core/water/geometry/notches.hpp"

#include "core/water/geometry/region.hpp"

namespace flotilla::water {
namespace {

/// Keeps the work linear in the length of a ring.
constexpr std::size_t kMaxVerticesCut = 200;

bool is_shallow_bay(std::span<const Point> bank, double depth_m) {
  const Point mouth = bank.back() - bank.front();
  const double limit = depth_m * length_m(mouth);
  for (std::size_t i = 1; i < bank.size(); ++i) {
    const bool overhangs = dot(bank[i] - bank[i - 1], mouth) < 0;
    if (overhangs || std::abs(cross(mouth, bank[i] - bank.front())) > limit) return false;
  }
  return true;
}

/// Of an anticlockwise triangle: whether a vertex lies in it, other than along its sides at `b`.
bool holds_vertex(const SegmentTree& edges, Point a, Point b, Point c) {
  const Box reach = including(including({a, a}, b), c);
  return edges.any([&](const Box& box) { return overlap(box, reach); },
                   [&](const Segment& edge) {
                     const Point p = edge.from;
                     return p != a && p != b && p != c && cross(b - a, p - a) > 1e-6 &&
                            cross(c - b, p - b) > 1e-6 && cross(a - c, p - c) >= -1e-6;
                   });
}

/// Graham's scan, held back wherever a cut would be deep or would meet another bank.
Path cut_ring(Path ring, const SegmentTree& edges, double depth_m) {
  ring.push_back(ring.front());
  std::vector<std::size_t> kept;
  for (std::size_t next = 0; next < ring.size(); ++next) {
    while (kept.size() >= 2) {
      const std::size_t before = kept[kept.size() - 2];
      const Point a = ring[before];
      const Point b = ring[kept.back()];
      const Point c = ring[next];
      const bool leaves_a_ring = kept.size() + (ring.size() - next) > 4;
      if (!leaves_a_ring || cross(b - a, c - b) < -1e-9 || next - before > kMaxVerticesCut ||
          !is_shallow_bay(std::span(ring).subspan(before, next - before + 1), depth_m) ||
          holds_vertex(edges, a, b, c)) {
        break;
      }
      kept.pop_back();
    }
    kept.push_back(next);
  }
  kept.pop_back();
  Path result;
  for (const std::size_t index : kept) result.push_back(ring[index]);
  return result;
}

}  // namespace

std::vector<Polygon> without_notches(std::span<const Polygon> polygons, double depth_m) {
  const SegmentTree edges = edges_of(polygons);
  std::vector<Polygon> result;
  for (const Polygon& polygon : polygons) {
    result.push_back({cut_ring(polygon.outer, edges, depth_m)});
    for (const Path& hole : polygon.holes) {
      result.back().holes.push_back(cut_ring(hole, edges, depth_m));
    }
  }
  return result;
}

}  // namespace flotilla::water
