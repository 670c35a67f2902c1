#include "drivers/mavlink/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace flotilla::mavlink {
namespace {

/// The values of FS_ACTION and FENCE_ACTION.
constexpr double kNothing = 0, kRtl = 1, kSmartRtlOrRtl = 3, kLoiter = 6;
constexpr const char* kStoppingActions = "6 (Loiter), or 2 (Hold) if the firmware has no 6";

constexpr double kLongestFailsafeS = 15;
constexpr unsigned kCircleFenceBit = 2;
constexpr unsigned kSCurvesBit = 64;

/// In a straight line, over any land in the way.
bool may_return(double action) { return action == kRtl || action == kSmartRtlOrRtl; }

bool has_bit(std::optional<double> mask, unsigned bit) {
  return (std::lround(mask.value_or(0)) & bit) != 0;
}

struct Excursion {
  double distance_m;
  const char* cause;
};

}  // namespace

/// Far enough that Rover does not begin to brake before the next goal comes, even if one is late.
double leash_m(const Handling& handling) {
  constexpr double kLeastM = 5;
  const double speed_mps = handling.cruise_mps;
  return std::max(kLeastM, speed_mps * (2.5 * kGoalPeriodS + speed_mps / handling.braking_mps2));
}

void Parameters::handle(const std::string& name, double value) {
  if (std::ranges::count(kNames, name) > 0 && std::isfinite(value)) values_[name] = value;
}

std::optional<double> Parameters::find(const std::string& name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::nullopt : std::optional(found->second);
}

double Parameters::positive(const std::string& name, double otherwise) const {
  const double value = find(name).value_or(0);
  return value > 0 ? value : otherwise;
}

const char* Parameters::station_name() const {
  return find("MAV_GCS_SYSID") ? "MAV_GCS_SYSID" : "SYSID_MYGCS";
}

bool Parameters::are_told() const {
  return find("FS_GCS_ENABLE") && find("FS_ACTION") && find(station_name()) && find("WP_RADIUS");
}

double Parameters::failsafe_s() const {
  return find("FS_GCS_TIMEOUT").value_or(5) + find("FS_TIMEOUT").value_or(1.5);
}

std::vector<std::string> Parameters::failsafe_fixes(unsigned own_system_id) const {
  std::vector<std::string> fixes;
  if (find("FS_GCS_ENABLE") == 0) fixes.emplace_back("set FS_GCS_ENABLE to 1");
  const double watched = find(station_name()).value_or(0);
  if (watched != own_system_id)
    fixes.push_back(fmt::format("set {} to {}", station_name(), own_system_id));
  // Any station from the one id up to the other feeds the failsafe.
  if (find("MAV_GCS_SYSID_HI").value_or(0) > own_system_id)
    fixes.emplace_back("set MAV_GCS_SYSID_HI to 0");
  if (const double action = find("FS_ACTION").value_or(kNothing);
      action == kNothing || may_return(action)) {
    fixes.push_back(fmt::format("set FS_ACTION to {}", kStoppingActions));
  }
  if (failsafe_s() > kLongestFailsafeS) {
    fixes.push_back(
        fmt::format("keep FS_GCS_TIMEOUT plus FS_TIMEOUT within {} s", kLongestFailsafeS));
  }
  return fixes;
}

Result<> Parameters::failsafe_action() const {
  if (!may_return(find("FS_ACTION").value_or(kNothing))) return {};
  return failed("a failsafe would send the boat home in a straight line, so set FS_ACTION to {}",
                kStoppingActions);
}

bool Parameters::failsafe_drifts() const {
  return find("FS_GCS_ENABLE") != 0 && find("FS_ACTION") != kNothing &&
         find("FS_ACTION") != kLoiter && failsafe_action();
}

Result<> Parameters::fence(double reach_m) const {
  if (find("FENCE_ENABLE").value_or(0) == 0) return {};
  std::vector<std::string> fixes;
  if (may_return(find("FENCE_ACTION").value_or(kRtl))) {
    fixes.push_back(fmt::format(
        "a breach would send the boat home in a straight line, so set FENCE_ACTION to {}",
        kStoppingActions));
  }
  if (const double radius_m = find("FENCE_RADIUS").value_or(0);
      has_bit(find("FENCE_TYPE"), kCircleFenceBit) && radius_m < reach_m) {
    fixes.push_back(fmt::format(
        "its circle of {:g} m cuts off some of the water, so set FENCE_RADIUS to {:.0f} or "
        "FENCE_TYPE to 4 (polygons only)",
        radius_m, std::ceil(reach_m)));
  }
  if (fixes.empty()) return {};
  return failed("{}", fmt::join(fixes, "; "));
}

Result<> Parameters::guidance() const {
  if (!has_bit(find("GUID_OPTIONS"), kSCurvesBit)) return {};
  return failed("with S-curves the boat would brake at each goal; clear bit 6 of GUID_OPTIONS");
}

Handling Parameters::handling(double cruise_mps) const {
  constexpr double kDegreeRad = std::numbers::pi / 180;
  Handling handling{cruise_mps};
  handling.least_radius_m = find("TURN_RADIUS").value_or(handling.least_radius_m);
  handling.turn_rate_rad_s =
      positive("ATC_STR_RAT_MAX", handling.turn_rate_rad_s / kDegreeRad) * kDegreeRad;
  // Rover's navigation keeps to the least of the three.
  const double accel_mps2 = positive("ATC_ACCEL_MAX", handling.braking_mps2);
  handling.braking_mps2 = std::min(
      {accel_mps2, positive("ATC_DECEL_MAX", accel_mps2), positive("WP_ACCEL", accel_mps2)});
  return handling;
}

Result<double> Parameters::margin_m(const pb::AutopilotSettings& settings,
                                    const Conditions& conditions) const {
  constexpr double kSpareM = 1;
  constexpr double kUnheldAfterStopS = 3;  // Until Rover begins to keep station.
  const double speed_mps = conditions.speed_mps;
  const Handling hull = handling(speed_mps);
  // A failsafe that cuts the motors before the boat has stopped at its last goal lets it coast.
  const double at_rest_s = leash_m(hull) / speed_mps + speed_mps / (2 * hull.braking_mps2);
  const double cut_at_mps =
      failsafe_drifts() ? std::clamp((at_rest_s - failsafe_s()) * hull.braking_mps2, 0.0, speed_mps)
                        : 0;
  const double unheld_s = std::max(kUnheldAfterStopS, 1 / positive("LOIT_SPEED_GAIN", 0.5));
  const Excursion worst = std::ranges::max(
      {Excursion{settings.arrival_radius_m(),
                 "to cut a corner; or lower autopilot.arrival_radius_m"},
       Excursion{hull.stopping_m(speed_mps), "to stop; or lower speed_mps"},
       Excursion{2 * hull.turning_radius_m(),
                 "to turn; or, if it can turn tighter, correct TURN_RADIUS and ATC_STR_RAT_MAX"},
       Excursion{cut_at_mps * settings.coast_s(),
                 "to coast after its failsafe; or lower speed_mps, or set FS_ACTION to 6 (Loiter)"},
       Excursion{positive("LOIT_RADIUS", 2) + conditions.current_mps * unheld_s,
                 "to keep station; or lower LOIT_RADIUS"}},
      {}, &Excursion::distance_m);
  const double least_m = std::ceil(10 * (worst.distance_m + kSpareM)) / 10;
  if (conditions.margin_m >= least_m) return least_m;
  return failed(
      "the mission's map.shore_margin_m is {:g}; raise it to {:g}, which this boat needs {}",
      conditions.margin_m, least_m, worst.cause);
}

}  // namespace flotilla::mavlink
