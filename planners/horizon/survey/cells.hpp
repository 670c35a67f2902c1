#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "core/planner.hpp"
#include "core/point_index.hpp"

namespace flotilla::horizon {

/// The indices of some cells.
using CellList = std::vector<std::size_t>;

inline bool is_near_any(Point place, std::span<const Point> others, double radius_m) {
  return std::ranges::any_of(
      others, [&](Point other) { return dot(other - place, other - place) < radius_m * radius_m; });
}

/// One part of the water as small cells of equal area. Regions, readings and roughness are all kept
/// by cell.
class Cells {
 public:
  /// Of the part that holds `inside`, at least one. All the water would have about `count`.
  Cells(const WaterMap& water, Point inside, std::size_t count);

  [[nodiscard]] std::size_t size() const { return centres_.size(); }
  [[nodiscard]] double spacing_m() const { return spacing_m_; }
  [[nodiscard]] Point centre(std::size_t cell) const { return centres_[cell]; }
  [[nodiscard]] int part() const { return part_; }
  [[nodiscard]] double area_m2() const {
    return spacing_m_ * spacing_m_ * static_cast<double>(size());
  }
  [[nodiscard]] double clearance_m(std::size_t cell) const { return clearances_m_[cell]; }

  [[nodiscard]] std::size_t at(Point place) const { return index_.nearest(place).index; }
  /// Those whose centres are within `radius_m` of `place`.
  [[nodiscard]] std::vector<PointIndex::Found> within(Point place, double radius_m) const {
    return index_.within(place, radius_m);
  }
  /// In order: those that may hold a place within `radius_m` of one of `places`.
  [[nodiscard]] CellList touching(std::span<const Point> places, double radius_m) const;

 private:
  Path lay_out(const WaterMap& water, Point inside, std::size_t count);

  int part_;
  double spacing_m_ = 0;
  Path centres_;
  std::vector<double> clearances_m_;
  PointIndex index_;
};

/// The points in that part of the water, within `radius_m` of one of `places`, of a hexagonal
/// lattice with one point in each `spacing_m` squared. Its offset and heading are drawn, so that no
/// place is favoured.
Path lattice_near(const WaterMap& water, int part, std::span<const Point> places, double radius_m,
                  double spacing_m, Rng& rng);

}  // namespace flotilla::horizon
