#include "sim/chaos/bounds.hpp"

#include <algorithm>

#include "messages/mission/faults.hpp"
#include "messages/mission/fleet_boats.hpp"
#include "messages/wire/wire.hpp"

namespace flotilla {

using pb::Fault;

template <class Condition>
bool FaultBounds::has_fault(const std::string& target, const Condition& condition) const {
  return std::ranges::any_of(
      faults_, [&](const Fault& fault) { return aims_at(fault, target) && condition(fault); });
}

bool FaultBounds::lasts_for_good(const std::string& boat,
                                 const std::set<Fault::Kind>& kinds) const {
  return has_fault(
      boat, [&](const Fault& fault) { return kinds.contains(fault.kind()) && !fault.has_for_s(); });
}

bool FaultBounds::is_running(const std::string& boat) const {
  const auto stops_for_good = [](const Fault& fault) {
    return fault_kind(fault.kind()).stops_process() && !fault.has_for_s();
  };
  return !has_fault(boat, stops_for_good) &&
         !lasts_for_good(boat, {Fault::DISK_UNREADABLE, Fault::DISK_CORRUPT});
}

bool FaultBounds::can_hold_station(const std::string& boat) const {
  const pb::BoatSettings own =
      with_fleet_defaults(boat_settings(scenario_.mission, boat), scenario_.mission.fleet());
  const bool stalls =
      has_fault(boat, [](const Fault& fault) { return fault.kind() == Fault::MOTOR_STALL; });
  const double speed_mps = stalls ? 0 : own.speed_mps();
  const double forecast_mps = scenario_.geography.drift->max_mps();
  return !(stalls && forecast_mps > 0) && !has_fault(boat, [&](const Fault& fault) {
    return fault.kind() == Fault::CURRENT && forecast_mps + size_of(fault) >= speed_mps;
  });
}

bool FaultBounds::can_steer(const std::string& boat) const {
  const pb::Mission& mission = scenario_.mission;
  const double spare_m = mission.map().shore_margin_m() - 3 * mission.fleet().gps_error_m();
  return spare_m > 0 && can_hold_station(boat) && !has_fault(boat, [&](const Fault& fault) {
           return fault.kind() == Fault::GPS_JUMP && size_of(fault) >= spare_m;
         });
}

bool FaultBounds::can_keep_apart(const std::string& boat) const {
  const pb::Mission& mission = scenario_.mission;
  const bool jumps =
      has_fault(boat, [](const Fault& fault) { return fault.kind() == Fault::GPS_JUMP; });
  if (jumps || !can_hold_station(boat)) return false;
  if (mission.fleet().transponders()) return true;
  // Through the coordinator, only a boat that stays in contact hears of the others.
  const auto breaks_contact = [](const Fault& fault) {
    return fault_kind(fault.kind()).suits_coordinator || fault.kind() == Fault::DISK_WIPE;
  };
  return !mission.has_radio() && !has_fault(boat, breaks_contact) &&
         !has_fault(kCoordinator, breaks_contact);
}

}  // namespace flotilla
