#include "core/water/water_map.hpp"

namespace flotilla {
namespace {

/// Chaikin's corner cutting (1974), which turns a rough polygon into a shoreline. It needs no
/// trigonometry, so the lake is the same to the last bit on every machine.
Path rounded(Path ring) {
  for (int pass = 0; pass < 2; ++pass) {
    Path finer;
    for (std::size_t i = 0; i < ring.size(); ++i) {
      const Point next = ring[(i + 1) % ring.size()];
      finer.push_back(between(ring[i], next, 0.25));
      finer.push_back(between(ring[i], next, 0.75));
    }
    ring = std::move(finer);
  }
  return ring;
}

}  // namespace

WaterSpec builtin_lake() {
  // clang-format off
  const Path shore = {
      {1250, -50}, {1200, 380}, {900, 700}, {520, 860}, {230, 780}, {190, 480}, {120, 200},
      {-10, 220}, {-20, 520}, {-150, 820}, {-560, 900}, {-950, 680}, {-1080, 330}, {-1300, 40},
      {-1220, -380}, {-860, -560}, {-560, -820}, {-120, -860}, {200, -680}, {560, -780},
      {980, -720}, {1120, -400}};
  const Path west_island = {{-720, 60}, {-560, 200}, {-380, 110}, {-420, -90}, {-620, -130}};
  const Path east_island = {{520, -300}, {600, -130}, {790, -150}, {760, -330}};
  const Path islet = {{-130, -480}, {-60, -390}, {40, -450}, {-30, -540}};
  // clang-format on
  return {.water = {{rounded(shore), {rounded(west_island), rounded(east_island), rounded(islet)}}},
          .origin = LonLat{-87.5, 47.6}};  // In open Lake Superior, so it lies on water.
}

}  // namespace flotilla
