#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "core/planner.hpp"
#include "planners/parts/point_index.hpp"

namespace flotilla {

/// Navigable water in which to look for a goal.
struct Region {
  /// Places spread over it, about `spacing_m` apart. Never empty.
  std::vector<Point> places;
  double spacing_m = 0;
  std::function<bool(Point)> contains;
};

/// The water shared out among boats by their present positions (Peralta, 2022, section 3.6).
class Partition {
 public:
  enum class Kind {
    kWater,      ///< Voronoi regions by distance through water.
    kEuclidean,  ///< Voronoi regions by straight distance, over land too.
    kNone,       ///< Every boat may go anywhere.
  };

  /// Keeps a reference to the request.
  Partition(const PlanRequest& request, Kind kind);
  /// Likewise, but round `seeds`: one for each boat, then any more, whose water goes to no boat.
  Partition(const PlanRequest& request, Kind kind, std::vector<Point> seeds);

  /// What the boat can reach of its share, and still get home. It refers to this partition.
  /// A share too small to hold a node of the map has the boat's own position as its only place.
  [[nodiscard]] Region region(std::size_t boat) const;

 private:
  [[nodiscard]] bool owns(std::size_t boat, Point place) const;

  const PlanRequest& request_;
  Kind kind_;
  std::vector<Point> seeds_;
  PointIndex index_;
  std::vector<int> owners_;                 ///< For each node.
  std::vector<std::vector<Point>> shares_;  ///< For each boat, its nodes.
};

}  // namespace flotilla
