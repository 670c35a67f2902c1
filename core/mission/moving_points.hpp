#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "core/point.hpp"

namespace flotilla {

/// A spatial hash of things that move, where a k-d tree would be rebuilt at every step.
/// `Item` is a handle, such as a pointer. The order of answers depends only on the calls made.
template <class Item>
class MovingPoints {
 public:
  /// Searches reach this far.
  explicit MovingPoints(double radius_m) : cell_m_(2 * radius_m) {}

  /// None means that the item is not, or is no longer, anywhere.
  void move(Item item, std::optional<Point> from, std::optional<Point> to) {
    if (from && to && key_of(*from) == key_of(*to)) return;
    if (from) {
      const auto cell = cells_.find(key_of(*from));
      std::erase(cell->second, item);
      if (cell->second.empty()) cells_.erase(cell);
    }
    if (to) cells_[key_of(*to)].push_back(item);
  }

  /// Visits every item within the radius, and some beyond it.
  template <class Visit>
  void for_each_near(Point position, const Visit& visit) const {
    const std::int64_t west = index_of(position.x - cell_m_ / 2);
    const std::int64_t south = index_of(position.y - cell_m_ / 2);
    for (const std::int64_t column : {west, west + 1}) {
      for (const std::int64_t row : {south, south + 1}) {
        if (const auto cell = cells_.find(key_of(column, row)); cell != cells_.end())
          std::ranges::for_each(cell->second, visit);
      }
    }
  }

 private:
  [[nodiscard]] std::int64_t index_of(double coordinate_m) const {
    return static_cast<std::int64_t>(std::floor(coordinate_m / cell_m_));
  }
  static std::int64_t key_of(std::int64_t column, std::int64_t row) {
    constexpr std::int64_t kRows = 1'000'000'007;
    return column * kRows + row;
  }
  [[nodiscard]] std::int64_t key_of(Point position) const {
    return key_of(index_of(position.x), index_of(position.y));
  }

  double cell_m_;
  std::unordered_map<std::int64_t, std::vector<Item>> cells_;
};

}  // namespace flotilla
