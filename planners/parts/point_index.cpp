#include "planners/parts/point_index.hpp"

#include <algorithm>

namespace flotilla {

PointIndex::PointIndex(std::span<const Point> points) {
  entries_.reserve(points.size());
  for (const Point point : points) entries_.push_back({point, entries_.size()});
  build(entries_);
}

void PointIndex::build(std::span<Entry> entries) {
  if (entries.size() < 2) return;
  Box box{entries[0].position, entries[0].position};
  for (const Entry& entry : entries) {
    const auto [x, y] = entry.position;
    box = {{std::min(box.min.x, x), std::min(box.min.y, y)},
           {std::max(box.max.x, x), std::max(box.max.y, y)}};
  }
  const bool splits_x = box.max.x - box.min.x > box.max.y - box.min.y;
  const std::size_t middle = entries.size() / 2;
  std::ranges::nth_element(entries, entries.begin() + middle, {}, [&](const Entry& entry) {
    return splits_x ? entry.position.x : entry.position.y;
  });
  entries[middle].splits_x = splits_x;
  build(entries.first(middle));
  build(entries.subspan(middle + 1));
}

PointIndex::Found PointIndex::nearest(Point position, std::size_t except) const {
  Found best;
  search(entries_, position, except, best);
  return best;
}

void PointIndex::search(std::span<const Entry> entries, Point position, std::size_t except,
                        Found& best) {
  if (entries.empty()) return;
  const std::size_t middle = entries.size() / 2;
  const Entry& entry = entries[middle];
  const Point offset = position - entry.position;
  const double squared_m2 = dot(offset, offset);
  const bool nearer =
      squared_m2 < best.squared_m2 || (squared_m2 == best.squared_m2 && entry.index < best.index);
  if (nearer && entry.index != except) best = {entry.index, squared_m2};

  const double across_m = entry.splits_x ? offset.x : offset.y;
  const auto below = entries.first(middle);
  const auto above = entries.subspan(middle + 1);
  search(across_m < 0 ? below : above, position, except, best);
  if (across_m * across_m <= best.squared_m2) {
    search(across_m < 0 ? above : below, position, except, best);
  }
}

}  // namespace flotilla
