#include "core/water/geometry/region.hpp"

#include <algorithm>

namespace flotilla::water {
namespace {

constexpr double kFieldCellsAcross = 64;
/// An outline that runs along a grid line, give or take rounding, is in neither cell.
constexpr double kCellSlack = 1e-6;

/// Calls `visit` with the x of each edge that passes through `y`.
template <class Visit>
void for_each_crossing(const SegmentTree& edges, double y, double from_x, const Visit& visit) {
  edges.any([&](const Box& box) { return box.min.y <= y && y <= box.max.y && box.max.x >= from_x; },
            [&](const Segment& edge) {
              if ((edge.from.y > y) == (edge.to.y > y)) return false;
              const double share = (y - edge.from.y) / (edge.to.y - edge.from.y);
              const double x = between(edge.from, edge.to, share).x;
              if (x >= from_x) visit(x);
              return false;
            });
}

int first_cell(double low) { return static_cast<int>(std::floor(low + kCellSlack)); }
int end_cell(double high) { return static_cast<int>(std::ceil(high - kCellSlack)); }

void mark_crossed_cells(const Segment& edge, const Grid& grid, std::vector<bool>& marks) {
  const auto in_cells = [&](Point point) {
    return Point{point.x - grid.north_west.x, grid.north_west.y - point.y} * (1 / grid.cell_m);
  };
  Point top = in_cells(edge.from);
  Point bottom = in_cells(edge.to);
  if (top.y > bottom.y) std::swap(top, bottom);
  const auto at = [&](double y) { return between(top, bottom, (y - top.y) / (bottom.y - top.y)); };
  for (int row = std::max(first_cell(top.y), 0); row < std::min(end_cell(bottom.y), grid.rows);
       ++row) {
    const double enters = row > top.y ? at(row).x : top.x;
    const double leaves = row + 1 < bottom.y ? at(row + 1).x : bottom.x;
    const int end = std::min(end_cell(std::max(enters, leaves)), grid.columns);
    for (int column = std::max(first_cell(std::min(enters, leaves)), 0); column < end; ++column) {
      marks[static_cast<std::size_t>(row) * grid.columns + column] = true;
    }
  }
}

}  // namespace

SegmentTree edges_of(std::span<const Polygon> polygons) {
  std::vector<Segment> edges;
  for (std::size_t index = 0; index < polygons.size(); ++index) {
    for (const Path* ring : rings_of(polygons.subspan(index, 1))) {
      for (std::size_t i = 0; i < ring->size(); ++i) {
        edges.push_back({(*ring)[i], (*ring)[(i + 1) % ring->size()], static_cast<int>(index)});
      }
    }
  }
  return SegmentTree(std::move(edges));
}

Grid grid_over(Box box, double cell_m) {
  const double west = std::floor(box.min.x / cell_m + kCellSlack);
  const double north = std::ceil(box.max.y / cell_m - kCellSlack);
  return {{west * cell_m, north * cell_m},
          cell_m,
          std::max(1, end_cell(box.max.x / cell_m - west)),
          std::max(1, end_cell(north - box.min.y / cell_m))};
}

template <class Visit>
void Region::for_each_centre_inside(const Grid& grid, const Visit& visit) const {
  const auto column_from = [&](double x) {
    return std::clamp(static_cast<int>(std::ceil((x - grid.north_west.x) / grid.cell_m - 0.5)), 0,
                      grid.columns);
  };
  for (int row = 0; row < grid.rows; ++row) {
    const std::size_t row_start = static_cast<std::size_t>(row) * grid.columns;
    const std::vector<double> xs = crossings(grid.centre(row_start).y);
    for (std::size_t i = 0; i + 1 < xs.size(); i += 2) {
      const int end = column_from(xs[i + 1]);
      for (int column = column_from(xs[i]); column < end; ++column) visit(row_start + column);
    }
  }
}

Region::Region(std::span<const Polygon> polygons) : edges_(edges_of(polygons)) {
  if (edges_.empty()) return;
  const Point size = edges_.bounds().max - edges_.bounds().min;
  field_grid_ = grid_over(edges_.bounds(), std::max(size.x, size.y) / kFieldCellsAcross);
  field_m_.resize(field_grid_.size());
  for (std::size_t cell = 0; cell < field_m_.size(); ++cell) {
    field_m_[cell] = -edges_.nearest(field_grid_.centre(cell))->distance_m;
  }
  for_each_centre_inside(field_grid_, [&](std::size_t cell) { field_m_[cell] *= -1; });
}

Region::Estimate Region::estimate(Point position) const {
  const double column = (position.x - field_grid_.north_west.x) / field_grid_.cell_m;
  const double row = (field_grid_.north_west.y - position.y) / field_grid_.cell_m;
  if (!(column >= 0 && column < field_grid_.columns && row >= 0 && row < field_grid_.rows)) {
    return {};
  }
  const int whole_column = static_cast<int>(column);
  const int whole_row = static_cast<int>(row);
  constexpr double kRoundingM = 1e-6;
  return {field_m_[whole_row * field_grid_.columns + whole_column],
          length_m({column - whole_column - 0.5, row - whole_row - 0.5}) * field_grid_.cell_m +
              kRoundingM};
}

std::vector<double> Region::crossings(double y) const {
  std::vector<double> xs;
  for_each_crossing(edges_, y, -kInfinity, [&](double x) { xs.push_back(x); });
  std::ranges::sort(xs);
  return xs;
}

bool Region::contains(Point position) const {
  const Estimate near = estimate(position);
  if (std::abs(near.depth_m) > near.error_m) return near.depth_m > 0;
  bool inside = false;
  for_each_crossing(edges_, position.y, position.x, [&](double) { inside = !inside; });
  return inside;
}

double Region::depth_m(Point position) const {
  const Estimate near = estimate(position);
  const std::optional<Foot> foot = edges_.nearest(position, std::abs(near.depth_m) + near.error_m);
  if (!foot) return -kInfinity;
  return contains(position) ? foot->distance_m : -foot->distance_m;
}

bool Region::comes_within(Point from, Point to, double gap_m) const {
  if (edges_.empty()) return false;
  const Estimate near = estimate(between(from, to, 0.5));
  if (std::abs(near.depth_m) - near.error_m > gap_m + distance_m(from, to) / 2) return false;
  return edges_.comes_within(from, to, gap_m);
}

bool Region::plainly_leaves(Point from, Point to) const {
  constexpr std::array kShares = {0.5, 0.25, 0.75, 0.125, 0.875, 0.375, 0.625};
  return std::ranges::any_of(kShares, [&](double share) {
    const Estimate near = estimate(between(from, to, share));
    return near.depth_m + near.error_m < 0;
  });
}

std::vector<Point> Region::lattice(double spacing_m) const {
  const Grid grid = grid_over(edges_.bounds(), spacing_m);
  std::vector<Point> points;
  for_each_centre_inside(grid, [&](std::size_t cell) { points.push_back(grid.centre(cell)); });
  return points;
}

std::vector<std::uint32_t> Region::touched_cells(const Grid& grid) const {
  std::vector<bool> marks(grid.size());
  for_each_centre_inside(grid, [&](std::size_t cell) { marks[cell] = true; });
  for (const Segment& edge : edges_.segments()) mark_crossed_cells(edge, grid, marks);
  std::vector<std::uint32_t> cells;
  for (std::size_t cell = 0; cell < marks.size(); ++cell) {
    if (marks[cell]) cells.push_back(cell);
  }
  return cells;
}

}  // namespace flotilla::water
