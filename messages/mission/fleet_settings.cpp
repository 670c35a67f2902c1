#include "messages/mission/fleet_settings.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/mission/radio.hpp"

namespace flotilla {

SeparationRule separation_rule(const pb::Mission& mission) {
  const pb::FleetSettings& fleet = mission.fleet();
  double speed_mps = fleet.speed_mps();
  for (const pb::BoatSettings& boat : mission.boats())
    speed_mps = std::max(speed_mps, boat.speed_mps());
  return separation_rule(fleet.separation_m(), fleet.gps_error_m(), speed_mps);
}

std::optional<Disc> radio_range(const Scenario& scenario) {
  const pb::RadioSettings& radio = scenario.mission.radio();
  if (!radio.has_range_m()) return {};
  const auto base = to_frame(scenario.water().origin(), {radio.base().x(), radio.base().y()});
  return Disc{base.value_or(Point{}), radio.range_m()};
}

std::optional<Disc> radio_reach(const Scenario& scenario) {
  const std::optional<Disc> range = radio_range(scenario);
  return range ? std::optional(trusted_reach(*range)) : std::nullopt;
}

double radio_period_s(const pb::Mission& mission, std::size_t boats) {
  if (!mission.radio().has_rate_bps()) return 0;
  const double period_s = shared_period_s(boats, mission.radio().rate_bps());
  return period_s > mission.link().heartbeat_s() ? std::ceil(period_s) : 0;
}

SortieSchedule sortie_schedule(const pb::Mission& mission) {
  const pb::FleetSettings& fleet = mission.fleet();
  SortieSchedule schedule{.recharge_s = fleet.recharge_s(),
                          .asks_for_recharging = fleet.has_recharge_s()};
  if (fleet.has_sorties()) schedule.sorties = fleet.sorties();
  if (fleet.has_days()) schedule.days = fleet.days();
  if (mission.has_duration_s()) schedule.duration_s = mission.duration_s();
  return schedule;
}

Result<> expand_groups(pb::Mission& mission) {
  google::protobuf::RepeatedPtrField<pb::BoatSettings> boats;
  for (const pb::BoatSettings& listed : mission.boats()) {
    if (!listed.has_count()) *boats.Add() = listed;
    for (unsigned number = 1; number <= listed.count(); ++number) {
      pb::BoatSettings& member = *boats.Add() = listed;
      member.clear_count();
      member.set_name(fmt::format("{}-{}", listed.name(), number));
    }
    if (std::cmp_greater(boats.size(), kMaxBoats))
      return invalid("boats: there are more than {}", kMaxBoats);
  }
  mission.mutable_boats()->Swap(&boats);
  return {};
}

}  // namespace flotilla
