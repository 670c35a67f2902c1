#include "core/point_index.hpp"

#include <algorithm>
#include <limits>
#include <nanoflann.hpp>
#include <tuple>

namespace flotilla {
namespace {

using Found = PointIndex::Found;

bool is_nearer(const Found& a, const Found& b) {
  return std::tie(a.squared_m2, a.index) < std::tie(b.squared_m2, b.index);
}

/// nanoflann's dataset interface.
struct Dataset {
  Path points;

  [[nodiscard]] std::size_t kdtree_get_point_count() const { return points.size(); }
  [[nodiscard]] double kdtree_get_pt(std::size_t index, std::size_t axis) const {
    return axis == 0 ? points[index].x : points[index].y;
  }
  template <class Bounds>
  bool kdtree_get_bbox(Bounds& /*bounds*/) const {
    return false;
  }
};

/// nanoflann's result set interface. `visit` gets each point within the squared bound, and returns
/// the bound for the rest of the search.
template <class Visit>
class Search {
 public:
  using DistanceType = double;
  using IndexType = std::size_t;

  Search(double bound_m2, const Visit& visit) : bound_m2_(bound_m2), visit_(visit) {}

  // NOLINTBEGIN(readability-identifier-naming): nanoflann names them.
  /// A little over the bound: nanoflann skips ties, and its distances to cells are rounded.
  [[nodiscard]] double worstDist() const {
    constexpr double kSlack = 1 + 1e-9;
    return bound_m2_ * kSlack + std::numeric_limits<double>::min();
  }
  bool addPoint(double squared_m2, std::size_t index) {
    bound_m2_ = visit_(Found{index, squared_m2});
    return true;
  }
  // NOLINTEND(readability-identifier-naming)
  [[nodiscard]] static bool full() { return true; }
  static void sort() {}

 private:
  double bound_m2_;
  const Visit& visit_;
};

}  // namespace

class PointIndex::Tree {
 public:
  explicit Tree(std::span<const Point> points)
      : dataset_{{points.begin(), points.end()}}, tree_(2, dataset_) {}

  template <class Visit>
  void search(Point position, double bound_m2, const Visit& visit) const {
    Search<Visit> search(bound_m2, visit);
    const double query[] = {position.x, position.y};
    tree_.findNeighbors(search, query, {});
  }

 private:
  using Metric = nanoflann::L2_Simple_Adaptor<double, Dataset, double, std::size_t>;

  Dataset dataset_;
  nanoflann::KDTreeSingleIndexAdaptor<Metric, Dataset, 2, std::size_t> tree_;
};

PointIndex::PointIndex(std::span<const Point> points) : tree_(std::make_shared<Tree>(points)) {}

Found PointIndex::nearest(Point position, std::size_t except) const {
  Found best;
  tree_->search(position, HUGE_VAL, [&](const Found& found) {
    if (found.index != except && is_nearer(found, best)) best = found;
    return best.squared_m2;
  });
  return best;
}

Found PointIndex::nearest_within(Point position, double limit_m,
                                 const std::function<bool(std::size_t)>& accept) const {
  const double limit_m2 = limit_m * limit_m;
  Found best;
  tree_->search(position, limit_m2, [&](const Found& found) {
    if (found.squared_m2 < limit_m2 && is_nearer(found, best) && (!accept || accept(found.index)))
      best = found;
    return std::min(best.squared_m2, limit_m2);
  });
  return best;
}

std::vector<Found> PointIndex::k_nearest(Point position, std::size_t count) const {
  std::vector<Found> heap;  // The farthest is on top.
  if (count == 0) return heap;
  tree_->search(position, HUGE_VAL, [&](const Found& found) {
    heap.push_back(found);
    std::ranges::push_heap(heap, is_nearer);
    if (heap.size() > count) {
      std::ranges::pop_heap(heap, is_nearer);
      heap.pop_back();
    }
    return heap.size() < count ? HUGE_VAL : heap.front().squared_m2;
  });
  std::ranges::sort_heap(heap, is_nearer);
  return heap;
}

std::vector<Found> PointIndex::within(Point position, double radius_m) const {
  std::vector<Found> all;
  tree_->search(position, radius_m * radius_m, [&](const Found& found) {
    if (found.distance_m() <= radius_m) all.push_back(found);
    return radius_m * radius_m;
  });
  std::ranges::sort(all, {}, &Found::index);
  return all;
}

}  // namespace flotilla
