#include "planners/parts/shares.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

namespace flotilla {
namespace {

using Measure = std::function<double(Point)>;

template <class Item, class Key>
void sort_by(std::span<Item> items, const Key& key) {
  std::vector<std::pair<double, Item>> keyed;
  for (const Item& item : items) keyed.emplace_back(key(item), item);
  std::ranges::stable_sort(keyed, {}, &std::pair<double, Item>::first);
  std::ranges::transform(keyed, items.begin(), &std::pair<double, Item>::second);
}

/// Halves the boats and their water again and again, each time across the water's longest way.
struct Divider {
  const WaterMap& water;
  std::span<const BoatView> boats;
  std::vector<std::vector<Point>> shares;

  void divide(std::span<Point> places, std::span<std::size_t> group, int depth) {
    if (places.empty()) return;
    if (group.size() == 1) {
      shares[group[0]].assign(places.begin(), places.end());
      return;
    }
    const auto from_far_end = [&](const Measure& away_m) {
      return distance_from(std::ranges::max(places, {}, away_m), depth);
    };
    const Measure first_end = from_far_end(distance_from(places[0], depth));
    const Measure second_end = from_far_end(first_end);
    const auto along = [&](Point place) { return first_end(place) - second_end(place); };
    sort_by(places, along);
    sort_by(group, [&](std::size_t boat) { return along(boats[boat].position); });

    const std::size_t half = group.size() / 2;
    const auto cut = static_cast<std::size_t>(static_cast<double>(places.size()) *
                                              range_m(group.first(half)) / range_m(group));
    divide(places.first(cut), group.first(half), depth + 1);
    divide(places.subspan(cut), group.subspan(half), depth + 1);
  }

  [[nodiscard]] Measure distance_from(Point origin, int depth) const {
    constexpr int kDepthsThroughWater = 4;  // Deeper shares are too small for the map's nodes.
    if (depth >= kDepthsThroughWater)
      return [origin](Point place) { return distance_m(origin, place); };
    return [this, node_m = water.node_distances_m(origin)](Point place) {
      constexpr double kOutOfReachM = 1e9;
      return std::min(node_m[water.nearest_node(place)], kOutOfReachM);
    };
  }

  [[nodiscard]] double range_m(std::span<const std::size_t> group) const {
    double total_m = 0;
    for (const std::size_t boat : group) total_m += std::clamp(boats[boat].range_left_m, 1.0, 1e9);
    return total_m;
  }
};

}  // namespace

std::vector<std::vector<Point>> shares_by_range(const WaterMap& water, std::vector<Point> places,
                                                std::span<const BoatView> boats) {
  std::vector<std::size_t> group(boats.size());
  std::iota(group.begin(), group.end(), 0);
  Divider divider{water, boats, std::vector<std::vector<Point>>(boats.size())};
  if (!group.empty()) divider.divide(places, group, 0);
  return std::move(divider.shares);
}

}  // namespace flotilla
