#include "core/model/inputs/detours.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "core/model/inputs/bilinear.hpp"
#include "core/water/water_map.hpp"

namespace flotilla {
namespace {

using gp::Index;
using gp::Matrix;

constexpr Index kLandmarks = 32;
/// A way through water counts as a detour once it is this much longer than the straight line.
constexpr double kDetourRatio = 1.3;
/// A coordinate is dropped when it varies by less than this share of the water's size.
constexpr double kLeastSpread = 0.03;
constexpr double kMaxCells = 20000;

/// For landmarks far apart through water, what detours add to the squared distance to each node.
Matrix squared_detours(const WaterMap& water, std::vector<Index>& landmarks) {
  const std::span<const Point> nodes = water.nodes();
  const double size_m = std::sqrt(water.area_m2());
  Matrix added(std::min(kLandmarks, std::ssize(nodes)), std::ssize(nodes));
  std::vector<double> to_landmarks_m(nodes.size(), std::numeric_limits<double>::infinity());
  for (Index row = 0; row < added.rows(); ++row) {
    landmarks.push_back(std::ranges::max_element(to_landmarks_m) - to_landmarks_m.begin());
    const Point landmark = nodes[landmarks.back()];
    const std::vector<double> distances_m = water.node_distances_m(landmark);
    for (Index node = 0; node < added.cols(); ++node) {
      const double straight_m = kDetourRatio * distance_m(landmark, nodes[node]);
      const bool apart = !std::isfinite(distances_m[node]);
      const double way_m = apart ? std::hypot(straight_m, size_m / 2) : distances_m[node];
      added(row, node) = std::max(0.0, way_m * way_m - straight_m * straight_m);
      to_landmarks_m[node] = std::min(to_landmarks_m[node], way_m);
    }
  }
  return added;
}

/// Landmark multidimensional scaling (de Silva and Tenenbaum, 2004): a row for each coordinate.
Matrix embed_nodes(const WaterMap& water) {
  std::vector<Index> landmarks;
  Matrix added = squared_detours(water, landmarks);
  const Eigen::VectorXd means = added(Eigen::all, landmarks).rowwise().mean();
  added.colwise() -= means;
  added.rowwise() -= gp::Row(added.colwise().mean());
  const Eigen::MatrixXd among = added(Eigen::all, landmarks);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver((among + among.transpose()) / -4);

  const double least = kLeastSpread * kLeastSpread * water.area_m2() * added.rows();
  const Index size = std::min(Detours::kMaxSize, (solver.eigenvalues().array() > least).count());
  Matrix projection(size, added.rows());
  for (Index row = 0; row < size; ++row) {
    const Index axis = added.rows() - 1 - row;
    projection.row(row) =
        solver.eigenvectors().col(axis).transpose() / (-2 * std::sqrt(solver.eigenvalues()[axis]));
  }
  return gp::product(gp::in(projection), gp::in(added));
}

}  // namespace

Detours::Detours(std::shared_ptr<const WaterMap> water) : water_(std::move(water)) {
  const Matrix embedded = embed_nodes(*water_);
  size_ = embedded.rows();
  if (size_ == 0) return;
  of_nodes_.resize(embedded.cols(), Coordinates::Zero());
  for (Index node = 0; node < embedded.cols(); ++node) {
    of_nodes_[node].head(size_) = embedded.col(node).transpose();
  }

  const Box box = water_->bounds();
  const Point extent = box.max - box.min;
  const double cell_m =
      std::max({1.5 * std::sqrt(water_->area_m2() / embedded.cols()),
                std::sqrt(extent.x * extent.y / kMaxCells), (extent.x + extent.y) / kMaxCells});
  grid_ = {{box.min.x - cell_m, box.max.y + cell_m},
           cell_m,
           static_cast<int>(extent.x / cell_m) + 3,
           static_cast<int>(extent.y / cell_m) + 3};
  for (std::size_t cell = 0; cell < grid_.size(); ++cell) {
    const Point centre = grid_.centre(cell);
    const bool far_inland = cell > 0 && water_->clearance_m(centre) < -2 * cell_m;
    of_cells_.push_back(far_inland ? of_cells_.back() : of_nodes_[water_->nearest_node(centre)]);
  }
  smooth();
}

bool Detours::are_joined(const Coordinates& a, const Coordinates& b) const {
  return (a - b).squaredNorm() < 25 * grid_.cell_m * grid_.cell_m;
}

/// Evens out the steps between nodes, but not those across land.
void Detours::smooth() {
  const std::vector<Coordinates> before = of_cells_;
  for (int row = 1; row + 1 < grid_.rows; ++row) {
    for (int column = 1; column + 1 < grid_.columns; ++column) {
      const int cell = row * grid_.columns + column;
      for (const int step : {-1, 1, -grid_.columns, grid_.columns}) {
        if (!are_joined(before[cell], before[cell + step])) continue;
        of_cells_[cell] += (before[cell + step] - before[cell]) / 5;
      }
    }
  }
}

Detours::Coordinates Detours::at(Point position) const {
  if (size_ == 0 || !std::isfinite(position.x + position.y)) return Coordinates::Zero();
  const std::array<CellWeight, 4> around = bilinear_weights(grid_, position);
  const std::array corners{of_cells_[around[0].cell], of_cells_[around[1].cell],
                           of_cells_[around[2].cell], of_cells_[around[3].cell]};

  // Where a spit of land runs between the corners, only those on this side of it count.
  const bool torn = !are_joined(corners[0], corners[3]) || !are_joined(corners[1], corners[2]) ||
                    !are_joined(corners[0], corners[1]);
  const Coordinates& own = torn ? of_nodes_[water_->nearest_node(position)] : corners[0];
  double total = 1e-9;
  Coordinates sum = total * own;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    if (torn && !are_joined(own, corners[i])) continue;
    sum += around[i].weight * corners[i];
    total += around[i].weight;
  }
  return sum / total;
}

}  // namespace flotilla
