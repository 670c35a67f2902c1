#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/point.hpp"
#include "core/result.hpp"
#include "core/water/polygon.hpp"

namespace flotilla {

namespace water {
class FreeSpace;
}

/// A vehicle's launch, and how far from it the vehicle can get.
struct Reach {
  Point launch;
  double distance_m = 0;
};

/// Where a vehicle may go and stop, and the way between. Immutable, so any thread may use it.
///
/// Every kind is an outline less its obstacles. A place is *navigable* if it is a margin away from
/// both, and a *part* is a connected stretch of navigable places. The kinds differ in what travel
/// costs and in where a vehicle may stop: see `WaterMap` and `LandWorkspace`.
class Workspace {
 public:
  virtual ~Workspace();

  // Where it may go.

  /// Of the local frame; none with no georeference.
  [[nodiscard]] std::optional<LonLat> origin() const;
  [[nodiscard]] double margin_m() const;
  /// Of the outline, obstacles included.
  [[nodiscard]] double area_m2() const;
  [[nodiscard]] Box bounds() const;
  [[nodiscard]] bool contains(Point position) const;
  /// Distance to the outline or the nearest obstacle; negative outside the one or inside the other.
  [[nodiscard]] double clearance_m(Point position) const;
  [[nodiscard]] bool is_navigable(Point position) const;
  /// Whether the straight leg is navigable all the way.
  [[nodiscard]] bool is_clear(Point from, Point to) const;

  /// The outline of each part, largest first.
  [[nodiscard]] std::span<const Polygon> navigable_parts() const;
  /// The part at or nearest to `position`.
  [[nodiscard]] int part_of(Point position) const;
  /// `position` itself if it is navigable and in `part`, else about the nearest place that is.
  [[nodiscard]] Point nearest_navigable(Point position, int part) const;

  // Where it may stop. By default, at any navigable place.

  [[nodiscard]] virtual bool may_stop_anywhere() const { return true; }
  /// Where the vehicle stands to measure `place`, if it can.
  [[nodiscard]] virtual std::optional<Point> stop_for(Point place) const;
  /// The place that a reading at `stop` is of.
  [[nodiscard]] virtual Point place_measured_at(Point stop) const { return stop; }

  // The way between. By default, a route costs its length.

  /// A short, smoothed route, both ends included; none between parts or out of the outline.
  /// An end that is inside the margin is joined by the shortest way out of it.
  [[nodiscard]] std::optional<Path> route(Point from, Point to) const;
  /// The length of `route`, or infinity.
  [[nodiscard]] double route_length_m(Point from, Point to) const;
  [[nodiscard]] virtual std::optional<Path> cheapest_route(Point from, Point to) const;
  /// To each of `places`, or infinity. A cost is never less than the route's length.
  [[nodiscard]] virtual std::vector<double> travel_costs_m(Point from,
                                                           std::span<const Point> places) const;

  // Distances to everywhere at once.

  /// A few thousand navigable places spread evenly over all parts: candidates for planners.
  [[nodiscard]] std::span<const Point> nodes() const;
  /// Route length to each node, to within a few percent; infinity in other parts.
  [[nodiscard]] std::vector<double> node_distances_m(Point from) const;
  /// At each node, the most reach that any vehicle has left; minus infinity where none has a route.
  [[nodiscard]] std::vector<double> node_spare_range_m(std::span<const Reach> vehicles) const;
  /// The geodesic Voronoi partition: for each node the nearest of `seeds`, or -1 for none.
  [[nodiscard]] std::vector<int> node_owners(std::span<const Point> seeds) const;
  /// The nearest node on the same side of any obstacle. Works for any place inside the outline.
  [[nodiscard]] std::size_t nearest_node(Point position) const;
  /// About `count` places spread evenly inside the outline, for averaging over it.
  [[nodiscard]] std::vector<Point> spread_points(std::size_t count) const;

 protected:
  /// The free space and its routing graphs. Copies of a workspace share them.
  struct Geometry;

  /// Takes valid, disjoint polygons. Fails if they leave nothing navigable.
  static Result<std::shared_ptr<Geometry>> build_geometry(std::span<const Polygon> outline,
                                                          std::span<const Polygon> obstacles,
                                                          double margin_m,
                                                          std::optional<LonLat> origin);
  explicit Workspace(std::shared_ptr<Geometry> geometry);
  Workspace(const Workspace&) = default;

  [[nodiscard]] const water::FreeSpace& free_space() const;

 private:
  std::shared_ptr<Geometry> geometry_;
};

/// The workspace of each vehicle in a mission.
class Workspaces {
 public:
  virtual ~Workspaces() = default;

  /// Vehicles that are alike get the same object.
  [[nodiscard]] virtual const Workspace& workspace_of(const std::string& vehicle) const = 0;
};

}  // namespace flotilla
