#include "planners/parts/partition.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "planners/parts/routing.hpp"

namespace flotilla {
namespace {

std::vector<Point> positions_of(std::span<const BoatView> boats) {
  std::vector<Point> positions(boats.size());
  std::ranges::transform(boats, positions.begin(), &BoatView::position);
  return positions;
}

}  // namespace

Partition::Partition(const PlanRequest& request, Kind kind)
    : Partition(request, kind, positions_of(request.boats)) {}

Partition::Partition(const PlanRequest& request, Kind kind, std::vector<Point> seeds)
    : request_(request),
      kind_(seeds.size() < 2 ? Kind::kNone : kind),
      seeds_(std::move(seeds)),
      index_(seeds_),
      shares_(seeds_.size()) {
  const std::span<const Point> nodes = request.water.nodes();
  if (kind_ == Kind::kWater) owners_ = request.water.node_owners(seeds_);
  if (kind_ == Kind::kEuclidean) {
    for (const Point node : nodes) owners_.push_back(static_cast<int>(index_.nearest(node).index));
  }
  for (std::size_t node = 0; node < owners_.size(); ++node) {
    if (owners_[node] >= 0) shares_[owners_[node]].push_back(nodes[node]);
  }
}

bool Partition::owns(std::size_t boat, Point place) const {
  if (kind_ == Kind::kNone) return true;
  const std::size_t nearest = index_.nearest(place).index;
  if (kind_ == Kind::kEuclidean) return nearest == boat;
  const bool owns_node = std::cmp_equal(owners_[request_.water.nearest_node(place)], boat);
  if (owns_node == (nearest == boat)) return owns_node;
  // The nearest boat in a straight line is the nearest through water too, unless land is between.
  return request_.water.is_clear(place, seeds_[nearest]) ? nearest == boat : owns_node;
}

Region Partition::region(std::size_t boat) const {
  const WaterMap& water = request_.water;
  const BoatView& view = request_.boats[boat];
  const int part = water.part_of(view.position);
  // With no way home to keep, a goal past the range still gives a direction, as in the thesis.
  const auto in_range = [&goal = request_.goal, &view](Point place) {
    return !goal.must_return || may_reach(goal, view, place);
  };
  const auto in_part = [this, part](Point place) {  // Regions through water keep to it anyway.
    return kind_ == Kind::kWater || request_.water.part_of(place) == part;
  };
  Region region{.spacing_m = node_spacing_m(water)};
  region.contains = [this, &water, boat, in_range, in_part](Point place) {
    return in_range(place) && water.is_navigable(place) && owns(boat, place) && in_part(place);
  };
  const std::span<const Point> nodes = kind_ == Kind::kNone ? water.nodes() : shares_[boat];
  std::ranges::copy_if(nodes, std::back_inserter(region.places),
                       [&](Point node) { return in_range(node) && in_part(node); });
  if (region.places.empty()) {
    region.places.push_back(water.nearest_navigable(view.position, part));
    const double neighbour_m = std::sqrt(index_.nearest(view.position, boat).squared_m2);
    if (neighbour_m > 0) region.spacing_m = std::min(region.spacing_m, neighbour_m);
  }
  return region;
}

}  // namespace flotilla
