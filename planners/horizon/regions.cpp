#include "planners/horizon/regions.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

namespace flotilla::horizon {
namespace {

/// Boats that are spread over less than this share of their water's length, as at one dock, say
/// nothing of how to cut it. It is then cut across its length.
constexpr double kMinSpread = 0.3;
/// Less than this share of the water is small enough to be cut by straight distance.
constexpr double kMinShareThroughWater = 0.05;

/// Sites whose way through water is less than this times their distance are in plain sight.
constexpr double kMaxStraightDetour = 1.1;

using Measure = std::function<double(Point)>;
using Indices = std::span<std::size_t>;

template <class Key>
void sort_by(Indices items, const Key& key) {
  std::vector<std::pair<double, std::size_t>> keyed;
  keyed.reserve(items.size());
  for (const std::size_t item : items) keyed.emplace_back(key(item), item);
  std::ranges::sort(keyed);
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = keyed[i].second;
}

/// Two of the places that are about as far apart as any.
template <class PlaceOf>
std::pair<Point, Point> ends_of(Indices items, const PlaceOf& place_of) {
  const auto farthest_from = [&](Point from) {
    return place_of(*std::ranges::max_element(
        items, {}, [&](std::size_t item) { return distance_m(from, place_of(item)); }));
  };
  const Point first = farthest_from(place_of(items.front()));
  return {first, farthest_from(first)};
}

class Divider {
 public:
  Divider(const WaterMap& water, const Cells& cells, std::span<const double> demand,
          std::span<const Claim> claims)
      : water_(water), cells_(cells), demand_(demand), claims_(claims), regions_(claims.size()) {}

  void divide(Indices shared, Indices boats) {
    if (shared.empty()) return;
    if (boats.size() == 1) {
      regions_[boats[0]].assign(shared.begin(), shared.end());
      return;
    }
    const Indices first = boats.first(boats.size() / 2);
    const Indices second = boats.subspan(first.size());
    const auto position = [&](std::size_t boat) { return claims_[boat].position; };
    const auto centre = [&](std::size_t cell) { return cells_.centre(cell); };
    const auto water_ends = ends_of(shared, centre);
    const auto boat_ends = ends_of(boats, position);
    const bool by_boats = distance_m(boat_ends.first, boat_ends.second) >
                          kMinSpread * distance_m(water_ends.first, water_ends.second);
    Measure along = power_difference(by_boats ? boat_ends : water_ends, shared.size());
    sort_by(boats, [&](std::size_t boat) { return along(position(boat)); });
    if (by_boats && boats.size() > 2)
      along = power_difference({middle(first), middle(second)}, shared.size());
    sort_by(shared, [&](std::size_t cell) { return along(centre(cell)); });

    std::size_t cut = cells_for(shared, range_m(first) / range_m(boats));
    if (shared.size() >= boats.size()) {
      cut = std::clamp(cut, first.size(), shared.size() - second.size());
    }
    divide(shared.first(cut), first);
    divide(shared.subspan(cut), second);
  }

  std::vector<CellList> regions() && { return std::move(regions_); }

 private:
  /// The squared distance from the first site, less that from the second.
  [[nodiscard]] Measure power_difference(std::pair<Point, Point> sites, std::size_t shared) const {
    const auto [from, to] = sites;
    if (static_cast<double>(shared) < kMinShareThroughWater * static_cast<double>(cells_.size()) ||
        water_.route_length_m(from, to) < kMaxStraightDetour * distance_m(from, to)) {
      return [way = to - from](Point place) { return dot(place, way); };
    }
    return [this, from_m = water_.node_distances_m(from),
            to_m = water_.node_distances_m(to)](Point place) {
      const std::size_t node = water_.nearest_node(place);
      const double difference = from_m[node] * from_m[node] - to_m[node] * to_m[node];
      return std::isfinite(difference) ? difference : 0;
    };
  }

  [[nodiscard]] Point middle(Indices boats) const {
    Point sum;
    for (const std::size_t boat : boats) sum = sum + claims_[boat].position;
    return water_.nearest_navigable(sum * (1 / static_cast<double>(boats.size())), cells_.part());
  }

  [[nodiscard]] double range_m(Indices boats) const {
    double total_m = 0;
    for (const std::size_t boat : boats) total_m += claims_[boat].range_m;
    return total_m;
  }

  /// How many of the cells, in order, hold that share of their demand.
  [[nodiscard]] std::size_t cells_for(Indices shared, double share) const {
    double wanted = 0;
    for (const std::size_t cell : shared) wanted += share * demand_[cell];
    std::size_t count = 0;
    for (; count < shared.size() && wanted > demand_[shared[count]] / 2; ++count) {
      wanted -= demand_[shared[count]];
    }
    return count;
  }

  const WaterMap& water_;
  const Cells& cells_;
  std::span<const double> demand_;
  std::span<const Claim> claims_;
  std::vector<CellList> regions_;
};

}  // namespace

std::vector<double> working_shares(const Cells& cells, std::span<const Claim> claims) {
  constexpr std::size_t kBoatsTried = 4;
  Path positions;
  for (const Claim& claim : claims) positions.push_back(claim.position);
  const PointIndex index(positions);
  std::vector<double> shares(cells.size());
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    const Point centre = cells.centre(cell);
    for (const PointIndex::Found& boat : index.k_nearest(centre, kBoatsTried)) {
      const Claim& claim = claims[boat.index];
      const double trip_m = boat.distance_m() + (claim.home ? distance_m(centre, *claim.home) : 0);
      shares[cell] = std::max(shares[cell], 1 - trip_m / claim.range_m);
    }
  }
  return shares;
}

std::vector<CellList> divide_by_range(const WaterMap& water, const Cells& cells, CellList shared,
                                      std::span<const double> demand,
                                      std::span<const Claim> claims) {
  std::vector<std::size_t> boats(claims.size());
  std::iota(boats.begin(), boats.end(), 0);
  Divider divider(water, cells, demand, claims);
  if (!boats.empty()) divider.divide(shared, boats);
  return std::move(divider).regions();
}

std::vector<int> nearest_seeds(const WaterMap& water, const Cells& cells, const CellList& shared,
                               std::span<const Point> seeds) {
  std::vector<int> owners(shared.size(), -1);
  if (seeds.empty()) return owners;
  const PointIndex index(seeds);
  std::vector<int> node_owners;
  for (std::size_t i = 0; i < shared.size(); ++i) {
    // The nearest seed in a straight line is the nearest through water too, unless land is between.
    const Point centre = cells.centre(shared[i]);
    const std::size_t nearest = index.nearest(centre).index;
    if (distance_m(centre, seeds[nearest]) <
            std::max(cells.clearance_m(shared[i]), cells.spacing_m()) ||
        water.is_clear(water.nearest_navigable(centre, cells.part()), seeds[nearest])) {
      owners[i] = static_cast<int>(nearest);
      continue;
    }
    if (node_owners.empty()) node_owners = water.node_owners(seeds);
    owners[i] = node_owners[water.nearest_node(centre)];
  }
  return owners;
}

}  // namespace flotilla::horizon
