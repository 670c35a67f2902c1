#include "core/point_index.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/rng.hpp"

namespace flotilla {
namespace {

using Indices = std::vector<std::size_t>;

Indices indices_of(const std::vector<PointIndex::Found>& found) {
  Indices indices(found.size());
  std::ranges::transform(found, indices.begin(), &PointIndex::Found::index);
  return indices;
}

TEST(PointIndex, AgreesWithLookingAtEveryPoint) {
  Rng rng(3);
  // Whole metres give many ties and repeated points.
  const auto draw = [&] {
    return Point{std::round(rng.uniform(0, 20)), std::round(rng.uniform(0, 9))};
  };
  Path points(400);
  std::ranges::generate(points, draw);
  const PointIndex index(points);
  for (int trial = 0; trial < 200; ++trial) {
    const Point place = draw() * 1.5;
    const auto away_m = [&](std::size_t i) { return distance_m(points[i], place); };
    Indices all(points.size());
    std::iota(all.begin(), all.end(), 0);
    Indices near = all;
    std::erase_if(near, [&](std::size_t i) { return away_m(i) > 3; });
    std::ranges::stable_sort(all, {}, away_m);

    ASSERT_EQ(index.nearest(place).index, all[0]);
    ASSERT_EQ(index.nearest(place, all[0]).index, all[1]);
    ASSERT_EQ(indices_of(index.k_nearest(place, 7)), Indices(all.begin(), all.begin() + 7));
    ASSERT_EQ(indices_of(index.within(place, 3)), near);
    const auto is_odd = [](std::size_t i) { return i % 2 == 1; };
    const std::size_t odd = *std::ranges::find_if(all, is_odd);
    ASSERT_EQ(index.nearest_within(place, 2, is_odd).index,
              away_m(odd) < 2 ? odd : PointIndex::kNone);
  }
}

TEST(PointIndex, FindsNothingWithNoPointsOrNoPosition) {
  EXPECT_FALSE(PointIndex({}).nearest({}));
  EXPECT_THAT(PointIndex({}).k_nearest({}, 3), testing::IsEmpty());
  EXPECT_FALSE(PointIndex(Path(30)).nearest({NAN, 0}));
}

}  // namespace
}  // namespace flotilla
