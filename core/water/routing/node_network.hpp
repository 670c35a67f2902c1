#pragma once

#include <span>
#include <utility>
#include <vector>

#include "core/water/routing/fairway.hpp"
#include "core/water/routing/graph.hpp"

namespace flotilla::water {

/// A lattice of nodes over the navigable water, for distances to everywhere at once. Further
/// vertices along the banks carry those distances through channels that the lattice misses.
class NodeNetwork {
 public:
  explicit NodeNetwork(const Fairway& fairway);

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

  static Layout lay_out(const Fairway& fairway);
  static void add_bank(const Path& ring, int part, Layout& layout);
  [[nodiscard]] Graph join_places() const;
  [[nodiscard]] bool sees(const Foot& entry, int vertex) const;

  const Fairway& fairway_;
  Layout layout_;
  SegmentTree place_tree_;
  Graph graph_;
  Labels to_nodes_;
};

}  // namespace flotilla::water
