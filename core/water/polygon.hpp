#pragma once

#include <span>
#include <vector>

#include "core/point.hpp"
#include "core/result.hpp"

namespace flotilla {

/// Rings are not closed: the last point differs from the first.
struct Polygon {
  Path outer;
  std::vector<Path> holes = {};
};

double area_m2(const Polygon& polygon);
double area_m2(std::span<const Polygon> polygons);
Box bounds_of(std::span<const Polygon> polygons);

/// The outer rings and the holes alike.
std::vector<const Path*> rings_of(std::span<const Polygon> polygons);

// The results below are valid, disjoint polygons, largest first, with the inside on the left of
// every ring. Only `merged` takes polygons that are not valid.

/// All that the polygons cover, even if they overlap or cross themselves.
Result<std::vector<Polygon>> merged(std::span<const Polygon> polygons);
Result<std::vector<Polygon>> intersection(std::span<const Polygon> a, std::span<const Polygon> b);
Result<std::vector<Polygon>> difference(std::span<const Polygon> a, std::span<const Polygon> b);

/// What lies at least `gap_m` inside. It may give up a further 15% of `gap_m`, to save vertices.
Result<std::vector<Polygon>> inset(std::span<const Polygon> polygons, double gap_m);

/// What lies within `reach_m` of some point, with gaps narrower than `bridge_m` filled in.
Result<std::vector<Polygon>> neighbourhood(std::span<const Point> points, double reach_m,
                                           double bridge_m);

}  // namespace flotilla
