#include "messages/fleet_settings.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace flotilla {

SeparationRule separation_rule(const pb::Mission& mission) {
  constexpr double kErrorsInBound = 3;
  constexpr double kSpareM = 0.5;  // So that the recorded tracks, which are thinned, show it too.
  constexpr double kHearingInKeeps = 8;
  constexpr double kHearingS = 50;  // Of sailing: two boats that close on each other for a lease.
  const pb::FleetSettings& fleet = mission.fleet();
  if (fleet.separation_m() == 0) return {};
  double speed_mps = fleet.speed_mps();
  for (const pb::BoatSettings& boat : mission.boats())
    speed_mps = std::max(speed_mps, boat.speed_mps());
  const double keep_m = fleet.separation_m() + 2 * kErrorsInBound * fleet.gps_error_m() + kSpareM;
  return {keep_m, kHearingInKeeps * keep_m + kHearingS * speed_mps};
}

std::optional<Disc> radio_range(const Scenario& scenario) {
  const pb::RadioSettings& radio = scenario.mission.radio();
  if (!radio.has_range_m()) return {};
  const auto base = to_frame(scenario.water().origin(), {radio.base().x(), radio.base().y()});
  return Disc{base.value_or(Point{}), radio.range_m()};
}

std::optional<Disc> radio_reach(const Scenario& scenario) {
  constexpr double kTrustedShare = 0.97;
  std::optional<Disc> reach = radio_range(scenario);
  if (reach) reach->radius_m *= kTrustedShare;
  return reach;
}

double radio_period_s(const pb::Mission& mission, std::size_t boats) {
  constexpr double kExchangeBits = 8 * 160;  // A brief heartbeat and its order.
  constexpr double kShareOfLink = 0.3;       // The rest is for samples, tracks and tasks.
  if (!mission.radio().has_rate_bps()) return 0;
  const double period_s =
      static_cast<double>(boats) * kExchangeBits / (kShareOfLink * mission.radio().rate_bps());
  return period_s > mission.link().heartbeat_s() ? std::ceil(period_s) : 0;
}

std::optional<double> sortie_start_s(const pb::Mission& mission, unsigned next, double landed_s) {
  constexpr double kDayS = 86'400;
  const pb::FleetSettings& fleet = mission.fleet();
  const unsigned a_day = std::max(fleet.sorties(), 1U);
  const bool until_the_end = fleet.has_recharge_s() && mission.has_duration_s() &&
                             !fleet.has_sorties() && !fleet.has_days();
  if (!until_the_end && next >= a_day * std::max(fleet.days(), 1U)) return {};
  const unsigned day = fleet.has_days() ? next / a_day : 0;
  const double start_s = std::max(landed_s + fleet.recharge_s(), day * kDayS);
  if (mission.has_duration_s() && start_s >= mission.duration_s()) return {};
  return start_s;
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
