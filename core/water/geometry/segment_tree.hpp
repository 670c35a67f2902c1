#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <vector>

#include "core/point.hpp"

namespace flotilla::water {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr Box kEmptyBox{{kInfinity, kInfinity}, {-kInfinity, -kInfinity}};

inline Box including(Box box, Point point) {
  return {{std::min(box.min.x, point.x), std::min(box.min.y, point.y)},
          {std::max(box.max.x, point.x), std::max(box.max.y, point.y)}};
}

inline double squared_distance(const Box& box, Point point) {
  const Point gap{std::max(std::max(box.min.x - point.x, point.x - box.max.x), 0.0),
                  std::max(std::max(box.min.y - point.y, point.y - box.max.y), 0.0)};
  return dot(gap, gap);
}

inline bool overlap(const Box& a, const Box& b) {
  return a.min.x <= b.max.x && a.max.x >= b.min.x && a.min.y <= b.max.y && a.max.y >= b.min.y;
}

/// A point is a segment with equal ends.
struct Segment {
  Point from;
  Point to;
  int id = 0;

  [[nodiscard]] Box bounds() const { return including({from, from}, to); }

  /// Whether each passes from one side of the other strictly to its other side.
  [[nodiscard]] bool crosses(const Segment& other) const {
    const auto straddles = [](const Segment& a, const Segment& line) {
      return cross(line.to - line.from, a.from - line.from) *
                 cross(line.to - line.from, a.to - line.from) <
             0;
    };
    return straddles(*this, other) && straddles(other, *this);
  }

  [[nodiscard]] Point closest_to(Point point) const {
    const Point along = to - from;
    const double reach = dot(point - from, along);
    if (reach <= 0) return from;
    const double squared_length = dot(along, along);
    return reach >= squared_length ? to : from + along * (reach / squared_length);
  }
};

/// A place on a segment, found for some position.
struct Foot {
  Point position;
  double distance_m = kInfinity;
  int id = -1;
};

/// A static bounding-box hierarchy (Ericson, Real-Time Collision Detection, 2005, chapter 6).
class SegmentTree {
 public:
  SegmentTree() = default;
  explicit SegmentTree(std::vector<Segment> segments);

  [[nodiscard]] bool empty() const { return segments_.empty(); }
  [[nodiscard]] Box bounds() const { return empty() ? kEmptyBox : nodes_[0].box; }
  [[nodiscard]] std::span<const Segment> segments() const { return segments_; }

  /// Whether `test` holds for some segment, looking only inside boxes that `may_hold` passes.
  template <class BoxTest, class SegmentTest>
  bool any(const BoxTest& may_hold, const SegmentTest& test) const {
    for (std::size_t i = 0; i < nodes_.size();) {
      const Node& node = nodes_[i];
      if (!may_hold(node.box)) {
        i = node.after;
        continue;
      }
      for (int k = node.first; k < node.last; ++k) {
        if (test(segments_[k])) return true;
      }
      ++i;
    }
    return false;
  }

  /// The nearest of the segments' closest places that `accept` passes, if nearer than `limit_m`.
  template <class Accept>
  std::optional<Foot> nearest_if(Point position, double limit_m, const Accept& accept) const {
    std::optional<Foot> best;
    double limit = limit_m * limit_m;
    std::array<Pending, kMaxDepth> stack;
    int depth = 0;
    if (!empty()) stack[depth++] = {0, 0};
    while (depth > 0) {
      const auto [index, squared_gap] = stack[--depth];
      if (!(squared_gap < limit)) continue;
      const Node& node = nodes_[index];
      if (node.first == node.last) {
        const Pending left = pending(index + 1, position);
        const Pending right = pending(nodes_[index + 1].after, position);
        const bool left_first = left.squared_gap <= right.squared_gap;
        stack[depth++] = left_first ? right : left;
        stack[depth++] = left_first ? left : right;
      }
      for (int k = node.first; k < node.last; ++k) {
        const Point place = segments_[k].closest_to(position);
        const double squared = dot(place - position, place - position);
        if (!(squared < limit)) continue;
        const Foot foot{place, std::sqrt(squared), segments_[k].id};
        if (!accept(foot)) continue;
        best = foot;
        limit = squared;
      }
    }
    return best;
  }

  [[nodiscard]] std::optional<Foot> nearest(Point position, double limit_m = kInfinity) const;
  /// Whether some segment crosses the leg or comes nearer to it than `gap_m`.
  [[nodiscard]] bool comes_within(Point from, Point to, double gap_m) const;

 private:
  /// Stored depth first. Only a leaf has segments.
  struct Node {
    Box box;
    int after = 0;  ///< The first node that is not below this one.
    int first = 0;
    int last = 0;
  };
  struct Pending {
    int index;
    double squared_gap;
  };
  static constexpr int kMaxDepth = 40;

  [[nodiscard]] Pending pending(int index, Point position) const {
    return {index, squared_distance(nodes_[index].box, position)};
  }
  void add_node(int first, int last);

  std::vector<Segment> segments_;
  std::vector<Node> nodes_;
};

}  // namespace flotilla::water
