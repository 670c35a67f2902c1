#include "core/water/geometry/segment_tree.hpp"

#include <utility>

namespace flotilla::water {
namespace {

constexpr int kLeafSize = 6;

bool is_within(const Segment& segment, Point point, double gap_m) {
  const Point offset = segment.closest_to(point) - point;
  return dot(offset, offset) < gap_m * gap_m;
}

}  // namespace

SegmentTree::SegmentTree(std::vector<Segment> segments) : segments_(std::move(segments)) {
  nodes_.reserve(segments_.size());
  if (!empty()) add_node(0, static_cast<int>(segments_.size()));
}

void SegmentTree::add_node(int first, int last) {
  const std::size_t index = nodes_.size();
  Box box = kEmptyBox;
  for (int k = first; k < last; ++k) {
    box = including(including(box, segments_[k].from), segments_[k].to);
  }
  nodes_.push_back({box});
  if (last - first <= kLeafSize) {
    nodes_[index].first = first;
    nodes_[index].last = last;
  } else {
    const auto axis = box.max.x - box.min.x > box.max.y - box.min.y ? &Point::x : &Point::y;
    const int middle = first + (last - first) / 2;
    std::nth_element(segments_.begin() + first, segments_.begin() + middle,
                     segments_.begin() + last, [axis](const Segment& a, const Segment& b) {
                       return a.from.*axis + a.to.*axis < b.from.*axis + b.to.*axis;
                     });
    add_node(first, middle);
    add_node(middle, last);
  }
  nodes_[index].after = static_cast<int>(nodes_.size());
}

std::optional<Foot> SegmentTree::nearest(Point position, double limit_m) const {
  return nearest_if(position, limit_m, [](const Foot&) { return true; });
}

bool SegmentTree::comes_within(Point from, Point to, double gap_m) const {
  const Segment leg{from, to};
  const Point along = to - from;
  const Box span = leg.bounds();
  const Box reach{span.min - Point{gap_m, gap_m}, span.max + Point{gap_m, gap_m}};
  // Offsets from the leg's line are left multiplied by its length.
  const double band = gap_m * length_m(along);
  const auto may_hold = [&](const Box& box) {
    if (!overlap(box, reach)) return false;
    const Point half = (box.max - box.min) * 0.5;
    return std::abs(cross(along, box.min + half - from)) <=
           band + std::abs(along.x) * half.y + std::abs(along.y) * half.x;
  };
  return any(may_hold, [&](const Segment& segment) {
    const double start = cross(along, segment.from - from);
    const double end = cross(along, segment.to - from);
    if (std::min(start, end) > band || std::max(start, end) < -band) return false;
    return leg.crosses(segment) || is_within(leg, segment.from, gap_m) ||
           is_within(leg, segment.to, gap_m) || is_within(segment, from, gap_m) ||
           is_within(segment, to, gap_m);
  });
}

}  // namespace flotilla::water
