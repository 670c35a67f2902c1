#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/point.hpp"

namespace flotilla {

/// Finds the nearest of a fixed set of points in a straight line: a k-d tree (Bentley, 1975).
class PointIndex {
 public:
  static constexpr std::size_t kNone = SIZE_MAX;

  struct Found {
    std::size_t index = kNone;
    double squared_m2 = HUGE_VAL;
  };

  explicit PointIndex(std::span<const Point> points);

  /// Of equally near points, the first. `except` is passed over.
  [[nodiscard]] Found nearest(Point position, std::size_t except = kNone) const;

 private:
  struct Entry {
    Point position;
    std::size_t index = 0;
    bool splits_x = false;
  };

  static void build(std::span<Entry> entries);
  static void search(std::span<const Entry> entries, Point position, std::size_t except,
                     Found& best);

  std::vector<Entry> entries_;
};

}  // namespace flotilla
