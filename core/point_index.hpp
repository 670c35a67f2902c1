#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "core/point.hpp"

namespace flotilla {

/// Nearest neighbours in a straight line, among a fixed set of finite points: nanoflann's k-d tree.
///
/// Ties go to the lower index, so an answer depends on the points alone and never on the shape of
/// the tree. Immutable, cheap to copy, and safe on any thread.
class PointIndex {
 public:
  static constexpr std::size_t kNone = SIZE_MAX;

  struct Found {
    std::size_t index = kNone;
    double squared_m2 = HUGE_VAL;

    [[nodiscard]] double distance_m() const { return std::sqrt(squared_m2); }
    explicit operator bool() const { return index != kNone; }
  };

  /// Copies the points.
  explicit PointIndex(std::span<const Point> points);

  /// The nearest point other than number `except`.
  [[nodiscard]] Found nearest(Point position, std::size_t except = kNone) const;
  /// The nearest point that is nearer than `limit_m`, and that `accept` passes if it is given.
  [[nodiscard]] Found nearest_within(Point position, double limit_m,
                                     const std::function<bool(std::size_t)>& accept = {}) const;
  /// The `count` nearest points, or all if there are fewer, nearest first.
  [[nodiscard]] std::vector<Found> k_nearest(Point position, std::size_t count) const;
  /// All points at most `radius_m` away, in order of index.
  [[nodiscard]] std::vector<Found> within(Point position, double radius_m) const;

 private:
  class Tree;
  std::shared_ptr<const Tree> tree_;
};

}  // namespace flotilla
