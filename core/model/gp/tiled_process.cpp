#include "core/model/gp/tiled_process.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <mutex>
#include <queue>
#include <utility>

#include "core/model/gp/reading_tree.hpp"

namespace flotilla::gp {
namespace {

constexpr std::size_t kMaxTiles = 256;
constexpr Index kReadingsInTile = 72;
constexpr Index kMeansInTile = 144;
constexpr Index kMeansInOverview = 192;
constexpr Index kMaxRecent = 2048;
// These are in tile radii.
constexpr double kOverlap = 0.15;
constexpr double kFineReach = 0.35;
constexpr double kRefreshReach = 0.5;

/// In the overview's cluster radii from the nearest cluster. At twice this it has taken over.
constexpr double kRemoteRadii = 1.75;

double smooth_step(double x) {
  x = std::clamp(x, 0.0, 1.0);
  return x * x * (3 - 2 * x);
}

/// The mean, the variance (if `with_variances`) and a 1, for each of the chosen points.
Matrix predict_chosen(const Process& process, const Matrix& points, std::vector<Index> chosen,
                      bool with_variances) {
  chosen.resize((chosen.size() + 3) / 4 * 4, chosen.back());  // Whole vectors are quicker.
  Matrix result = Matrix::Ones(3, std::ssize(chosen));
  process.predict(points(Eigen::all, chosen), result.row(0).data(),
                  with_variances ? result.row(1).data() : nullptr);
  return result;
}

/// One side of a tile.
struct Wall {
  Index axis = 0;
  double at = 0;
  double slope = 0;  ///< Turns the feature's units into length scales, and points outwards.

  [[nodiscard]] double outside(const double* point, Index stride) const {
    return slope * (point[axis * stride] - at);
  }
};

Wall wall_of(const ReadingTree& tree, Index parent, Index child, std::span<const double> metric) {
  const ReadingTree::Node& node = tree.nodes()[parent];
  const double side = child == node.left ? 1 : -1;
  return {node.axis, tree.centroid(parent)[node.axis], side * std::sqrt(metric[node.axis])};
}

struct Tile {
  Index node = 0;
  double radius = 1;
  std::vector<Wall> walls;

  [[nodiscard]] double distance(const double* point, Index stride = 1) const {
    double farthest = 0;
    for (const Wall& wall : walls) {
      farthest = std::max(farthest, wall.outside(point, stride));
    }
    return farthest;
  }

  /// Falls smoothly to zero just outside. A small tile knows more, so it counts for more.
  [[nodiscard]] double weight(const double* point, Index stride) const {
    double weight = 1 / (radius * radius);
    const double overlap = kOverlap * radius;
    for (const Wall& wall : walls) {
      weight *= smooth_step((1 - wall.outside(point, stride) / overlap) / 2);
    }
    return weight;
  }
};

Tile half_of(Tile tile, Index child, const Wall& wall, double radius) {
  std::erase_if(tile.walls,
                [&](const Wall& old) { return old.axis == wall.axis && old.slope == wall.slope; });
  tile.walls.push_back(wall);
  return {child, radius, std::move(tile.walls)};
}

std::vector<Tile> cut_into_tiles(const ReadingTree& tree, std::span<const double> metric) {
  std::vector<Tile> tiles(1);
  std::priority_queue<std::pair<double, std::size_t>> largest;
  const auto consider = [&](std::size_t tile) {
    const ReadingTree::Node& node = tree.nodes()[tiles[tile].node];
    if (node.left != 0 && node.count > kReadingsInTile) {
      largest.emplace(node.radius * node.count, tile);
    }
  };
  consider(0);
  while (!largest.empty() && tiles.size() < kMaxTiles) {
    const std::size_t place = largest.top().second;
    largest.pop();
    const Tile whole = tiles[place];
    const ReadingTree::Node& node = tree.nodes()[whole.node];
    const auto half = [&](Index child) {
      const double radius = std::max(tree.nodes()[child].radius, node.radius / 4);
      return half_of(whole, child, wall_of(tree, whole.node, child, metric), radius);
    };
    tiles[place] = half(node.left);
    tiles.push_back(half(node.left + 1));
    consider(place);
    consider(tiles.size() - 1);
  }
  return tiles;
}

}  // namespace

struct TiledProcess::Base {
  Base(Kernel settled, const Readings& readings)
      : kernel(std::move(settled)),
        tree(kernel, readings),
        tiles(cut_into_tiles(tree, kernel.terms[0].weights)) {
    for (std::size_t place = 0; place < tiles.size(); ++place)
      branches[tiles[place].node].tile = place;
    note_overlap(0);
  }

  double note_overlap(Index node) {
    Branch& branch = branches[node];
    const Index left = tree.nodes()[node].left;
    return branch.overlap = branch.tile ? kOverlap * tiles[*branch.tile].radius
                                        : std::max(note_overlap(left), note_overlap(left + 1));
  }

  /// Calls `visit(tile, points)` with those of `chosen` that may be in reach of each tile below
  /// `node`.
  template <class Visit>
  void deal(Index node, const Matrix& points, std::vector<Index> chosen, const Visit& visit) const {
    if (chosen.empty()) return;
    if (const auto tile = branches.at(node).tile) return visit(*tile, std::move(chosen));
    const ReadingTree::Node& fork = tree.nodes()[node];
    for (const Index child : {fork.left, fork.left + 1}) {
      const Wall wall = wall_of(tree, node, child, kernel.terms[0].weights);
      const double overlap = branches.at(child).overlap;
      std::vector<Index> near;
      near.reserve(chosen.size());
      std::ranges::copy_if(chosen, std::back_inserter(near), [&](Index point) {
        return wall.outside(&points(0, point), points.cols()) < overlap;
      });
      deal(child, points, std::move(near), visit);
    }
  }

  struct Branch {
    std::optional<std::size_t> tile;
    double overlap = 0;  ///< The most of any tile below it.
  };

  Kernel kernel;
  ReadingTree tree;
  std::vector<Tile> tiles;
  std::map<Index, Branch> branches;  ///< By node, down to the tiles.
  Tile everywhere;
};

/// A tile's process, from the readings known when the tile last changed.
class TiledProcess::Solution {
 public:
  explicit Solution(std::shared_ptr<const ReadingTree> recent) : recent_(std::move(recent)) {}

  const std::shared_ptr<const Process>& get(const Base& base, const Tile& tile) {
    std::call_once(solved_, [&] {
      const SplitWorth worth = [&](const double* centroid, double radius) {
        const double gap = std::max(0.0, tile.distance(centroid) - radius);
        return radius / (gap + kFineReach * tile.radius);
      };
      const std::array trees{&base.tree, recent_.get()};
      const Index size = tile.walls.empty() ? kMeansInOverview : kMeansInTile;
      const Summary summary = summarise(base.kernel, trees, size, worth);
      process_ = std::make_shared<Process>(base.kernel, summary.means);
      cluster_radius_ = summary.radius;
      recent_.reset();
    });
    return process_;
  }

  /// For each point, 0 among the readings, rising to 1 where they are so far off that their
  /// clusters look like points. Only after `get`.
  [[nodiscard]] Row remoteness(const Matrix& points) const {
    constexpr Index kBatch = 16;
    const Matrix& clusters = process_->inputs();
    Row result(points.cols());
    Matrix squared;
    for (Index first = 0; first < points.cols(); first += kBatch) {
      squared.resize(std::min(kBatch, points.cols() - first), clusters.cols());
      squared_distances(process_->kernel().terms[0].weights,
                        in(points.middleCols(first, squared.rows())), in(clusters), out(squared));
      for (Index i = 0; i < squared.rows(); ++i) {
        const double radii =
            std::sqrt(squared.row(i).minCoeff()) / std::max(cluster_radius_, 1e-12);
        result[first + i] = smooth_step(radii / kRemoteRadii - 1);
      }
    }
    return result;
  }

 private:
  std::shared_ptr<const ReadingTree> recent_;
  std::once_flag solved_;
  std::shared_ptr<const Process> process_;
  double cluster_radius_ = 0;
};

TiledProcess::TiledProcess(Kernel kernel, const Readings& readings)
    : base_(std::make_shared<Base>(std::move(kernel), readings)),
      recent_{Matrix(readings.inputs.rows(), 0), Row()} {
  const auto none = std::make_shared<ReadingTree>(base_->kernel, recent_);
  for (std::size_t i = 0; i < base_->tiles.size(); ++i) {
    tiles_.push_back(std::make_shared<Solution>(none));
  }
  overview_ = std::make_shared<Solution>(none);
}

bool TiledProcess::has_room_for(Index readings) const {
  return recent_.size() + readings <= std::min(kMaxRecent, base_->tree.nodes()[0].count / 8);
}

TiledProcess TiledProcess::with(const Readings& more) const {
  TiledProcess result = *this;
  if (more.size() == 0) return result;
  result.recent_ = {side_by_side(recent_.inputs, more.inputs),
                    side_by_side(recent_.values, more.values)};
  const auto recent = std::make_shared<ReadingTree>(base_->kernel, result.recent_);
  result.overview_ = std::make_shared<Solution>(recent);
  for (std::size_t t = 0; t < tiles_.size(); ++t) {
    const Tile& tile = base_->tiles[t];
    for (Index i = 0; i < more.size(); ++i) {
      if (tile.distance(&more.inputs(0, i), more.size()) > kRefreshReach * tile.radius) continue;
      result.tiles_[t] = std::make_shared<Solution>(recent);
      break;
    }
  }
  return result;
}

void TiledProcess::predict(const Matrix& points, double* means, double* variances) const {
  const Index count = points.cols();
  const std::shared_ptr<const Process> coarse = overview();
  const Row remoteness = overview_->remoteness(points);
  std::vector<Index> local;
  std::vector<Index> remote;
  for (Index point = 0; point < count; ++point) {
    if (remoteness[point] < 1) local.push_back(point);
    if (remoteness[point] > 0) remote.push_back(point);
  }

  Matrix sums = Matrix::Zero(3, count);  // Of the means, the variances and the weights.
  base_->deal(0, points, local, [&](std::size_t place, std::vector<Index> near) {
    const Tile& tile = base_->tiles[place];
    const auto weight = [&](Index point) { return tile.weight(&points(0, point), count); };
    std::erase_if(near, [&](Index point) { return weight(point) == 0; });
    if (near.empty()) return;
    const Matrix part =
        predict_chosen(*tiles_[place]->get(*base_, tile), points, near, variances != nullptr);
    for (Index i = 0; i < std::ssize(near); ++i) sums.col(near[i]) += weight(near[i]) * part.col(i);
  });
  for (const Index point : local) sums.col(point) *= (1 - remoteness[point]) / sums(2, point);
  if (!remote.empty()) {
    const Matrix part = predict_chosen(*coarse, points, remote, variances != nullptr);
    for (Index i = 0; i < std::ssize(remote); ++i)
      sums.col(remote[i]) += remoteness[remote[i]] * part.col(i);
  }
  Row::Map(means, count) = sums.row(0);
  if (variances != nullptr) Row::Map(variances, count) = sums.row(1);
}

std::shared_ptr<const Process> TiledProcess::overview() const {
  return overview_->get(*base_, base_->everywhere);
}

}  // namespace flotilla::gp
