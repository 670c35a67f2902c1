#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/water/geometry/segment_tree.hpp"
#include "core/water/grid.hpp"
#include "core/water/polygon.hpp"

namespace flotilla::water {

/// The edges of all rings, each with the index of its polygon as id.
SegmentTree edges_of(std::span<const Polygon> polygons);

/// Exact queries on valid, disjoint polygons. A coarse distance field answers most of them at once.
class Region {
 public:
  explicit Region(std::span<const Polygon> polygons);

  [[nodiscard]] const SegmentTree& edges() const { return edges_; }
  [[nodiscard]] bool contains(Point position) const;
  /// Distance to the outline, negative outside.
  [[nodiscard]] double depth_m(Point position) const;
  /// Whether the outline crosses the leg or comes nearer to it than `gap_m`.
  [[nodiscard]] bool comes_within(Point from, Point to, double gap_m) const;

  /// A quick look at a few places on the leg. False does not show that it stays inside.
  [[nodiscard]] bool plainly_leaves(Point from, Point to) const;

  /// The centres of a square lattice's cells that lie inside.
  [[nodiscard]] std::vector<Point> lattice(double spacing_m) const;
  /// The cells of `grid`, which must cover the region, that share some area with it.
  [[nodiscard]] std::vector<std::uint32_t> touched_cells(const Grid& grid) const;

 private:
  /// The true depth is within `error_m` of `depth_m`.
  struct Estimate {
    double depth_m = 0;
    double error_m = kInfinity;
  };
  [[nodiscard]] Estimate estimate(Point position) const;
  /// Where a line running east enters and leaves, in order.
  [[nodiscard]] std::vector<double> crossings(double y) const;
  template <class Visit>
  void for_each_centre_inside(const Grid& grid, const Visit& visit) const;

  SegmentTree edges_;
  Grid field_grid_;
  std::vector<double> field_m_;
};

/// The smallest grid over `box` whose lines are at whole multiples of `cell_m`.
Grid grid_over(Box box, double cell_m);

}  // namespace flotilla::water
