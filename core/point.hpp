#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

namespace flotilla {

/// A position or displacement in the mission's local frame: metres east and north.
struct Point {
  double x = 0;
  double y = 0;

  friend bool operator==(Point, Point) = default;
  friend Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
  friend Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
  friend Point operator*(Point a, double factor) { return {a.x * factor, a.y * factor}; }
};

/// WGS84 degrees.
struct LonLat {
  double lon = 0;
  double lat = 0;
};

struct Box {
  Point min;
  Point max;
};

using Path = std::vector<Point>;

inline double dot(Point a, Point b) { return a.x * b.x + a.y * b.y; }
inline double cross(Point a, Point b) { return a.x * b.y - a.y * b.x; }
inline double length_m(Point a) { return std::sqrt(dot(a, a)); }
inline double distance_m(Point a, Point b) { return length_m(a - b); }
inline Point between(Point a, Point b, double share) { return a + (b - a) * share; }

/// Angles in the local frame are radians anticlockwise from east.
inline Point unit_vector(double angle_rad) { return {std::cos(angle_rad), std::sin(angle_rad)}; }
inline double angle_rad(Point direction) { return std::atan2(direction.y, direction.x); }

inline double path_length_m(std::span<const Point> path) {
  double total_m = 0;
  for (std::size_t i = 1; i < path.size(); ++i) total_m += distance_m(path[i - 1], path[i]);
  return total_m;
}

}  // namespace flotilla
