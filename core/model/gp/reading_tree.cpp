#include "core/model/gp/reading_tree.hpp"

#include <algorithm>
#include <cmath>
#include <queue>
#include <tuple>

namespace flotilla::gp {
namespace {

constexpr Index kMaxNodes = 1 << 16;

/// Moves the rows of a node that lie below `threshold` to its front, and counts them.
Index partition(Matrix& rows, const ReadingTree::Node& node, double threshold) {
  Index low = node.first;
  for (Index high = node.first + node.count; low < high;) {
    if (rows(low, node.axis) < threshold) {
      ++low;
    } else {
      rows.row(low).swap(rows.row(--high));
    }
  }
  return low - node.first;
}

/// The variance of a cluster's mean value about the field at its centroid: with g the variogram
/// and r the cluster's radius, about 2 g(r) - g(r sqrt 2).
Row blur_variances(const Kernel& kernel, const Matrix& spreads) {
  Row blur = Row::Zero(spreads.cols());
  Matrix squared(2, spreads.cols());
  for (const Term& term : kernel.terms) {
    squared.row(0) = product(in(Row::Map(term.weights.data(), spreads.rows())), in(spreads));
    squared.row(1) = 2 * squared.row(0);
    correlate(term.family, term.shape, {squared.data(), squared.data() + squared.size()});
    blur.array() += term.variance * (1 - 2 * squared.row(0).array() + squared.row(1).array());
  }
  return blur.cwiseMax(0);
}

}  // namespace

ReadingTree::ReadingTree(const Kernel& kernel, const Readings& readings) {
  if (readings.size() == 0) return;
  const std::span<const double> metric = kernel.terms[0].weights;
  const Index features = readings.inputs.rows();
  Matrix rows(readings.size(), features + 1);
  rows.leftCols(features) = readings.inputs.transpose();
  rows.col(features) = readings.values.transpose();
  const Index capacity = std::min(kMaxNodes, 2 * readings.size());
  centroids_.resize(capacity, features + 1);
  variances_.resize(capacity, features);

  std::priority_queue<std::pair<double, Index>> largest;
  const auto add = [&](Index first, Index count) {
    add_node(first, count, rows, metric);
    const double radius = nodes_.back().radius;
    if (radius > 1e-9) largest.emplace(radius * count, std::ssize(nodes_) - 1);
  };
  add(0, readings.size());
  while (!largest.empty() && std::ssize(nodes_) + 2 <= capacity) {
    const Index parent = largest.top().second;
    largest.pop();
    const Node node = nodes_[parent];
    const Index below = partition(rows, node, centroids_(parent, node.axis));
    if (below == 0 || below == node.count) continue;
    nodes_[parent].left = std::ssize(nodes_);
    add(node.first, below);
    add(node.first + below, node.count - below);
  }
}

void ReadingTree::add_node(Index first, Index count, const Matrix& rows,
                           std::span<const double> metric) {
  auto centroid = centroids_.row(std::ssize(nodes_));
  auto variances = variances_.row(std::ssize(nodes_));
  const Index features = variances.size();
  centroid.setZero();
  variances.setZero();
  for (Index i = first; i < first + count; ++i) centroid += rows.row(i);
  centroid /= static_cast<double>(count);
  for (Index i = first; i < first + count; ++i) {
    variances += (rows.row(i) - centroid).head(features).cwiseAbs2();
  }
  variances /= static_cast<double>(count);

  Node node{.first = first, .count = count};
  const auto widths = variances.cwiseProduct(Row::Map(metric.data(), features));
  node.radius = std::sqrt(widths.sum());
  widths.maxCoeff(&node.axis);
  nodes_.push_back(node);
}

Summary summarise(const Kernel& kernel, std::span<const ReadingTree* const> trees, Index size,
                  const SplitWorth& worth) {
  std::priority_queue<std::tuple<double, std::size_t, Index>> cut;
  const auto add = [&](std::size_t tree, Index index) {
    const ReadingTree::Node& node = trees[tree]->nodes()[index];
    cut.emplace(node.left == 0 ? -1 : worth(trees[tree]->centroid(index).data(), node.radius), tree,
                index);
  };
  for (std::size_t tree = 0; tree < trees.size(); ++tree) {
    if (!trees[tree]->nodes().empty()) add(tree, 0);
  }
  while (std::ssize(cut) < size && std::get<0>(cut.top()) >= 0) {
    const auto [ignored, tree, index] = cut.top();
    cut.pop();
    const Index left = trees[tree]->nodes()[index].left;
    add(tree, left);
    add(tree, left + 1);
  }

  const Index features = std::ssize(kernel.terms[0].weights);
  const Index count = std::ssize(cut);
  Readings means{Matrix(features, count), Row(count), Row(count)};
  Matrix spreads(features, count);
  double radius = 0;
  for (Index i = 0; i < count; ++i, cut.pop()) {
    const ReadingTree& tree = *trees[std::get<1>(cut.top())];
    const Index index = std::get<2>(cut.top());
    means.inputs.col(i) = tree.centroid(index).head(features).transpose();
    means.values[i] = tree.centroid(index)[features];
    means.error_variances[i] = kernel.noise_variance / tree.nodes()[index].count;
    radius = std::max(radius, tree.nodes()[index].radius);
    spreads.col(i) = tree.variances(index).transpose();
  }
  means.error_variances += blur_variances(kernel, spreads);
  return {std::move(means), radius};
}

}  // namespace flotilla::gp
