#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/model/gp/process.hpp"

namespace flotilla::gp {

/// A k-d tree whose every node sums up the readings below it. Distances are in the length scales
/// of the kernel's first term.
class ReadingTree {
 public:
  struct Node {
    Index first = 0;  ///< Its readings are a run of this many, from here, in the tree's order.
    Index count = 0;
    double radius = 0;  ///< The root mean square distance from the centroid.
    Index axis = 0;     ///< The feature along which it is widest, and is split at the centroid.
    Index left = 0;     ///< The right child follows it. 0 for a leaf.
  };

  ReadingTree(const Kernel& kernel, const Readings& readings);

  /// The root is first. There are none without readings.
  [[nodiscard]] std::span<const Node> nodes() const { return nodes_; }
  /// The mean of each feature, then of the value.
  [[nodiscard]] auto centroid(Index node) const { return centroids_.row(node); }
  [[nodiscard]] auto variances(Index node) const { return variances_.row(node); }

 private:
  void add_node(Index first, Index count, const Matrix& rows, std::span<const double> metric);

  std::vector<Node> nodes_;
  Matrix centroids_;
  Matrix variances_;
};

/// How much it is worth to split a node with that centroid and radius.
using SplitWorth = std::function<double(const double* centroid, double radius)>;

struct Summary {
  Readings means;
  double radius = 0;  ///< Of the widest cluster.
};

/// All the readings of `trees` as at most `size` means, finest where splitting is worth most.
Summary summarise(const Kernel& kernel, std::span<const ReadingTree* const> trees, Index size,
                  const SplitWorth& worth);

}  // namespace flotilla::gp
