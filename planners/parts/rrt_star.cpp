#include "planners/parts/rrt_star.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "planners/parts/routing.hpp"

namespace flotilla {
namespace {

class Tree {
 public:
  Tree(const WaterMap& water, Point root) : water_(water), vertices_{{root, 0}} {}

  [[nodiscard]] Point nearest(Point place) const {
    const auto away_m = [&](const Vertex& vertex) { return distance_m(vertex.place, place); };
    return std::ranges::min_element(vertices_, {}, away_m)->place;
  }

  /// Joins `place` by its cheapest clear leg within `radius_m`, then rewires the neighbours to
  /// which it offers a shorter way. False if no such leg is clear.
  bool grow(Point place, double radius_m) {
    std::vector<std::pair<double, std::size_t>> near;
    for (std::size_t i = 0; i < vertices_.size(); ++i) {
      const double leg_m = distance_m(vertices_[i].place, place);
      if (leg_m <= radius_m) near.emplace_back(cost_m(i) + leg_m, i);
    }
    std::ranges::sort(near);
    const auto is_clear = [&](const auto& other) {
      return water_.is_clear(vertices_[other.second].place, place);
    };
    const auto parent = std::ranges::find_if(near, is_clear);
    if (parent == near.end()) return false;
    vertices_.push_back({place, parent->second});
    for (const auto& other : near) {
      Vertex& vertex = vertices_[other.second];
      const double via_m = parent->first + distance_m(place, vertex.place);
      if (via_m < cost_m(other.second) && is_clear(other)) vertex.parent = vertices_.size() - 1;
    }
    return true;
  }

  [[nodiscard]] Path way_to_newest() const {
    Path way{vertices_.back().place};
    for (std::size_t i = vertices_.size() - 1; i != 0; i = vertices_[i].parent) {
      way.push_back(vertices_[vertices_[i].parent].place);
    }
    std::ranges::reverse(way);
    return way;
  }

 private:
  struct Vertex {
    Point place;
    std::size_t parent = 0;
  };

  [[nodiscard]] double cost_m(std::size_t vertex) const {
    double total_m = 0;
    for (; vertex != 0; vertex = vertices_[vertex].parent) {
      total_m += distance_m(vertices_[vertex].place, vertices_[vertices_[vertex].parent].place);
    }
    return total_m;
  }

  const WaterMap& water_;
  std::vector<Vertex> vertices_;
};

}  // namespace

std::optional<Path> rrt_star(const WaterMap& water, Point from, Point to, int draws, Rng& rng) {
  if (water.is_clear(from, to)) return Path{from, to};
  // The least constant for which the paper proves that the way tends to the shortest.
  const double gamma_m = std::sqrt(6 * water.area_m2() / std::numbers::pi);
  Tree tree(water, from);
  for (int draw = 0; draw < draws; ++draw) {
    const double radius_m = gamma_m * std::sqrt(std::log(draw + 3.0) / (draw + 3.0));
    const Point aim = random_place(water, from, rng);
    const Point start = tree.nearest(aim);
    tree.grow(path_head(Path{start, aim}, radius_m / 2).back(), radius_m);
  }
  if (!tree.grow(to, HUGE_VAL)) return std::nullopt;
  return tree.way_to_newest();
}

}  // namespace flotilla
