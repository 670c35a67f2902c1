#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "core/water/geometry/segment_tree.hpp"

namespace flotilla::water {

/// For each vertex, the shortest path to it that is known.
struct Labels {
  explicit Labels(std::size_t count = 0)
      : distance_m(count, kInfinity), previous(count, -1), source(count, -1) {}

  /// Makes `vertex` a start of the search, unless it already has a better label.
  void offer(int vertex, double length_m, int from_source) {
    if (length_m >= distance_m[vertex]) return;
    distance_m[vertex] = length_m;
    source[vertex] = from_source;
  }

  std::vector<double> distance_m;
  std::vector<int> previous;  ///< -1 at a start.
  std::vector<int> source;    ///< Of the start that the shortest path leaves from.
};

/// Places joined by straight two-way legs. It keeps Boost.Graph in one source file.
class Graph {
 public:
  using Leg = std::pair<int, int>;

  /// A leg costs its length, unless `costs_m` gives one for each.
  Graph(std::span<const Point> places, std::span<const Leg> legs,
        std::span<const double> costs_m = {});
  ~Graph();

  /// Dijkstra's search from all labelled vertices at once. Labels marked in `exact` are known to
  /// be best already, so the search starts only from those at the rim of them.
  void dijkstra(Labels& labels, const std::vector<bool>& exact = {}) const;

 private:
  struct Rows;
  std::unique_ptr<Rows> rows_;
};

}  // namespace flotilla::water
