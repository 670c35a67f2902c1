#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/point.hpp"
#include "core/result.hpp"
#include "core/water/grid.hpp"
#include "core/water/water_spec.hpp"

namespace flotilla {

/// A boat's launch, and how far from it the boat can get through water.
struct Reach {
  Point launch;
  double distance_m = 0;
};

/// Where boats may go and how they get there. Immutable, so any thread may use it.
///
/// *Water* is inside the shoreline. *Navigable* water is also a shore margin away from land and
/// from keep-out zones. A *part* is a connected stretch of navigable water.
class WaterMap {
 public:
  /// Repairs polygons that overlap or cross themselves. Refuses a spec with no navigable water, or
  /// past the limits in water_spec.hpp.
  static Result<std::shared_ptr<const WaterMap>> build(WaterSpec spec);
  ~WaterMap();

  /// With the defaults filled in.
  [[nodiscard]] const WaterSpec& spec() const;
  [[nodiscard]] double area_m2() const;
  [[nodiscard]] Box bounds() const;

  /// The grid of output maps, and those of its cells that touch water, worked out on first use.
  [[nodiscard]] const Grid& grid() const;
  [[nodiscard]] std::span<const std::uint32_t> water_cells() const;

  [[nodiscard]] bool is_water(Point position) const;
  /// Distance to the nearest shore or keep-out zone; negative on land and inside a zone.
  [[nodiscard]] double clearance_m(Point position) const;
  [[nodiscard]] bool is_navigable(Point position) const;
  /// Whether the straight leg is navigable all the way.
  [[nodiscard]] bool is_clear(Point from, Point to) const;

  /// The outline of each part, largest first.
  [[nodiscard]] std::span<const Polygon> navigable_parts() const;
  /// The part at or nearest to `position`. Part 0 is the largest.
  [[nodiscard]] int part_of(Point position) const;
  /// `position` itself if it is navigable and in `part`, else about the nearest place that is.
  [[nodiscard]] Point nearest_navigable(Point position, int part) const;
  /// A navigable place by the outer shore of the largest part, at that angle from its centre.
  [[nodiscard]] Point shore_point(double angle_rad) const;

  /// A short, smoothed way through water, both ends included; none between parts or to land.
  /// An end that is on water but inside the margin is joined by the shortest way out of it.
  [[nodiscard]] std::optional<Path> route(Point from, Point to) const;
  /// The length of `route`, or infinity.
  [[nodiscard]] double route_length_m(Point from, Point to) const;

  /// A few thousand navigable places spread evenly over all parts: candidates for planners.
  [[nodiscard]] std::span<const Point> nodes() const;
  /// Distance through water to each node, to within a few percent; infinity in other parts.
  [[nodiscard]] std::vector<double> node_distances_m(Point from) const;
  /// At each node, the most reach that any boat has left; minus infinity where none has a route.
  [[nodiscard]] std::vector<double> node_spare_range_m(std::span<const Reach> boats) const;
  /// The Voronoi partition through water: for each node the nearest of `seeds`, or -1 for none.
  [[nodiscard]] std::vector<int> node_owners(std::span<const Point> seeds) const;
  /// The nearest node on the same side of any land. Works for any place on water.
  [[nodiscard]] std::size_t nearest_node(Point position) const;

  /// About `count` places spread evenly over all the water, for averaging over it.
  [[nodiscard]] std::vector<Point> spread_points(std::size_t count) const;

 private:
  struct Parts;
  explicit WaterMap(std::unique_ptr<Parts> parts);
  std::unique_ptr<Parts> parts_;
};

/// The made-up lake with islands that is surveyed when no map is given.
WaterSpec builtin_lake();

}  // namespace flotilla
