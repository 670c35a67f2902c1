#include "actors/coordinator/record/region_log.hpp"

#include <utility>

namespace flotilla {

RegionLog::RegionLog(const pb::Record& stored) {
  for (const pb::Region& region : stored.regions())
    latest_[region.boat()].assign(region.xy_m().begin(), region.xy_m().end());
  std::erase_if(latest_, [](const auto& region) { return region.second.empty(); });
}

void RegionLog::update(std::span<const BoatRegion> partition, double time_s, pb::Record& changes) {
  const auto log = [&](const std::string& boat, const Coordinates& xy_m) {
    pb::Region& region = *changes.add_regions();
    region.set_time_s(time_s);
    region.set_boat(boat);
    region.mutable_xy_m()->Add(xy_m.begin(), xy_m.end());
  };
  std::map<std::string, Coordinates> before = std::exchange(latest_, {});
  for (const auto& [boat, places] : partition) {
    Coordinates& xy_m = latest_[boat];
    for (const Point place : places)
      xy_m.insert(xy_m.end(), {static_cast<float>(place.x), static_cast<float>(place.y)});
    const auto last = before.extract(boat);
    if (!last || last.mapped() != xy_m) log(boat, xy_m);
  }
  for (const auto& gone : before) log(gone.first, {});
}

}  // namespace flotilla
