#pragma once

#include <span>
#include <utility>
#include <vector>

#include "core/point_index.hpp"
#include "core/water/routing/free_space.hpp"
#include "core/water/routing/graph.hpp"

namespace flotilla::water {

/// A lattice of nodes over the navigable water, for distances to everywhere at once. Further
/// vertices along the banks carry those distances through channels that the lattice misses.
class NodeNetwork {
 public:
  explicit NodeNetwork(const FreeSpace& free_space);

  [[nodiscard]] std::span<const Point> nodes() const {
    return std::span(layout_.places).first(layout_.node_count);
  }
  /// For each node, the nearest seed through water and the distance to it.
  [[nodiscard]] Labels nearest_seeds(std::span<const Point> seeds) const;
  /// For each node, the least distance from any start: a node, and the distance already gone there.
  [[nodiscard]] std::vector<double> distances_from_m(
      std::span<const std::pair<std::size_t, double>> starts) const;
  [[nodiscard]] std::size_t nearest_node(Point position) const;

 private:
  struct Layout {
    double spacing_m = 0;
    std::size_t node_count = 0;
    std::vector<Point> places;  ///< The nodes, then the vertices along the banks.
    std::vector<int> parts;
    std::vector<Graph::Leg> bank_legs;
  };

  static Layout lay_out(const FreeSpace& free_space);
  static void add_bank(const Path& ring, int part, Layout& layout);
  [[nodiscard]] Graph join_places() const;
  [[nodiscard]] bool is_visible(const Foot& entry, int vertex) const;

  const FreeSpace& free_space_;
  Layout layout_;
  PointIndex place_index_;
  Graph graph_;
  Labels to_nodes_;
};

}  // namespace flotilla::water
