#include "actors/boat/range/sailing_costs.hpp"

#include <algorithm>

#include "messages/mission/fleet_settings.hpp"

namespace flotilla {

SailingCosts sailing_costs(const Scenario& scenario, const std::string& boat, double speed_mps) {
  constexpr double kWaitForEachBoatS = 10;
  constexpr double kMaxPassed = 8;
  const pb::Mission& mission = scenario.mission;
  const auto own = std::ranges::find(mission.boats(), boat, &pb::BoatSettings::name);
  double dock_boats = 1;
  if (own != mission.boats().end() && own->has_launch()) {
    dock_boats = std::ranges::count_if(mission.boats(), [&](const pb::BoatSettings& other) {
      return other.launch().x() == own->launch().x() && other.launch().y() == own->launch().y();
    });
  } else if (!mission.fleet().launch().empty()) {
    dock_boats = std::max(1.0 * mission.fleet().boats() / mission.fleet().launch_size(), 1.0);
  }
  const double keep_m = separation_rule(mission).keep_m;
  const double others = keep_m > 0 ? dock_boats - 1 : 0;
  // Boats that hear of each other only from the shore pass wide.
  const double passing_m = (mission.fleet().transponders() ? 1 : 2) * keep_m;
  // With a second sortie, the boats ahead come out again while it waits.
  const double passes = sortie_schedule(mission).start_s(1, 0) ? 2 : 1;
  return {.forecast = scenario.geography.drift.get(),
          .speed_mps = speed_mps,
          .queue_s = kWaitForEachBoatS * others,
          .queue_m = passes * passing_m * std::min(others, kMaxPassed),
          .keep_m = keep_m};
}

}  // namespace flotilla
