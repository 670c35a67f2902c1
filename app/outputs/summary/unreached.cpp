#include "app/outputs/summary/unreached.hpp"

#include <algorithm>

#include "messages/convert/convert.hpp"
#include "messages/mission/mission_settings.hpp"

namespace flotilla {

UnreachedWater unreached_water(const std::vector<Track>& tracks, const Scenario& scenario) {
  const pb::FleetSettings& fleet = scenario.mission.fleet();
  std::vector<Reach> boats;
  for (const Track& track : tracks) {
    if (is_station(scenario.mission, track.boat)) continue;
    double range_m = 0;
    for (const pb::Entry* point : track.points)
      range_m = std::max(range_m, point->track().range_left_m() * (1 - fleet.reserve()));
    // With fresh batteries, a boat that need not return gets further than on one.
    const double sailed_m = track.points.back()->track().travelled_m();
    boats.push_back({from_message(track.points.front()->position()),
                     fleet.must_return() ? range_m / 2 : std::max(range_m, sailed_m)});
  }
  return unreached_water(scenario.water(), boats);
}

std::string describe(UnreachedWater unreached, const SurveyWords& words) {
  constexpr double kLeastStatedShare = 0.005;  // Less would be shown as 0%.
  std::string text;
  if (unreached.cut_off_share > kLeastStatedShare) {
    text += fmt::format(
        "{:.0f}% of the {} is cut off from every launch, so its maps are extrapolated. Launch "
        "there too, lower map.shore_margin_m to open a narrow channel, or pick one lake with "
        "map.lake_at.\n",
        100 * unreached.cut_off_share, words.ground);
  }
  if (unreached.out_of_range_share > kLeastStatedShare) {
    text +=
        fmt::format("{:.0f}% of the {} is beyond every {}'s range, so its maps are extrapolated.\n",
                    100 * unreached.out_of_range_share, words.ground, words.vehicle);
  }
  return text;
}

}  // namespace flotilla
