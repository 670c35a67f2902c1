#include "core/mission/priority.hpp"

namespace flotilla {
namespace {

/// By the parity of crossings to the east. A ring is small, so it needs no index.
bool ring_contains(const Path& ring, Point place) {
  bool inside = false;
  for (std::size_t i = 0; i < ring.size(); ++i) {
    const Point from = ring[i];
    const Point to = ring[(i + 1) % ring.size()];
    if ((from.y > place.y) != (to.y > place.y))
      inside ^= between(from, to, (place.y - from.y) / (to.y - from.y)).x > place.x;
  }
  return inside;
}

}  // namespace

double priority_at(std::span<const PriorityArea> areas, Point place) {
  double weight = 1;
  for (const PriorityArea& area : areas) {
    if (ring_contains(area.ring, place)) weight = area.weight;
  }
  return weight;
}

}  // namespace flotilla
