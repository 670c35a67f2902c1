#include "core/water/launches.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/water/water_map.hpp"

namespace flotilla {
namespace {

using ::testing::ElementsAre;

Polygon rectangular_lake(double west, double south, double east, double north) {
  return {{{west, south}, {east, south}, {east, north}, {west, north}}};
}

std::shared_ptr<const WaterMap> lake_of(std::vector<Polygon> water) {
  return WaterMap::build({.water = std::move(water), .shore_margin_m = 2}).value();
}

std::vector<int> boats_in_each_part(const WaterMap& water, std::size_t boats) {
  std::vector<int> counts(water.navigable_parts().size());
  for (std::size_t slot = 0; slot < boats; ++slot)
    ++counts[water.part_of(default_launch(water, slot, boats, 0.3))];
  return counts;
}

TEST(Launches, NoStretchOfALongShoreIsLeftOut) {
  const auto canal = lake_of({rectangular_lake(0, 0, 10'000, 100)});
  for (const std::size_t launched : {20, 40}) {  // The second 20 join later, and halve the gaps.
    std::vector<double> south_bank_m;
    for (std::size_t slot = 0; slot < launched; ++slot) {
      const Point launch = default_launch(*canal, slot, 20, 0.013);
      ASSERT_TRUE(canal->is_navigable(launch));
      if (launch.y < 3) south_bank_m.push_back(launch.x);
    }
    std::ranges::sort(south_bank_m);
    ASSERT_GE(south_bank_m.size(), launched / 2 - 1);
    for (std::size_t i = 1; i < south_bank_m.size(); ++i)
      EXPECT_NEAR(south_bank_m[i] - south_bank_m[i - 1], 20'180.0 / launched, 2);
  }
}

TEST(Launches, PartsShareTheFleetByAreaAndAPuddleGetsNone) {
  const auto lakes =
      lake_of({rectangular_lake(0, 0, 1500, 1000), rectangular_lake(2000, 0, 2500, 1000),
               rectangular_lake(3000, 0, 3100, 1000), rectangular_lake(4000, 0, 4020, 20)});
  EXPECT_THAT(boats_in_each_part(*lakes, 1), ElementsAre(1, 0, 0, 0));
  EXPECT_THAT(boats_in_each_part(*lakes, 2), ElementsAre(1, 1, 0, 0));
  EXPECT_THAT(boats_in_each_part(*lakes, 4), ElementsAre(2, 1, 1, 0));
  EXPECT_THAT(boats_in_each_part(*lakes, 42), ElementsAre(30, 10, 2, 0));
}

TEST(Launches, TheDefaultRangeSuitsRoundAndThinWater) {
  EXPECT_DOUBLE_EQ(default_range_m(*lake_of({rectangular_lake(0, 0, 1000, 1000)})), 2000);
  // Two arms of 5 km, at a right angle.
  const auto bend = lake_of({rectangular_lake(0, 0, 5000, 100), rectangular_lake(0, 0, 100, 5000)});
  EXPECT_NEAR(default_range_m(*bend), 9850, 250);
}

TEST(Launches, UnreachedWaterIsCutOffOrOutOfRange) {
  // A canal, and a pond half as large.
  const auto water =
      lake_of({rectangular_lake(0, 0, 4000, 100), rectangular_lake(0, 200, 1000, 400)});
  const std::vector<Reach> boats{{{3, 50}, 1000}, {{3997, 50}, 2000}};
  const UnreachedWater unreached = unreached_water(*water, boats);
  EXPECT_NEAR(unreached.cut_off_share, 1.0 / 3, 0.02);
  EXPECT_NEAR(unreached.out_of_range_share, 1.0 / 6, 0.02);
  const std::vector<Reach> everywhere{{{3, 50}, 5000}, {{3, 300}, 5000}};
  EXPECT_EQ(unreached_water(*water, everywhere).share(), 0);
  EXPECT_EQ(unreached_water(*water, {}).share(), 1);
}

}  // namespace
}  // namespace flotilla
