#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/result.hpp"
#include "core/water/handling.hpp"
#include "messages/onboard.pb.h"

namespace flotilla::mavlink {

/// Goals are sent this often, and lie no further ahead than `leash_m`. So a boat whose program has
/// died soon stops on its leg, and keeps station there, whatever its failsafe does.
inline constexpr double kGoalPeriodS = 1;
double leash_m(const Handling& handling);

/// The parameters of ArduPilot Rover that bear on safety, and what follows from them.
/// Each error says what to change.
class Parameters {
 public:
  /// Under their older and newer names. Those that every version has come last, so that their
  /// answers show that the rest were heard.
  static constexpr std::array kNames = {
      "MAV_GCS_SYSID_HI", "FENCE_ENABLE",   "FENCE_TYPE",    "FENCE_ACTION",  "FENCE_RADIUS",
      "BATT_MONITOR",     "BATT_CAPACITY",  "GUID_OPTIONS",  "FS_EKF_ACTION", "LOIT_RADIUS",
      "LOIT_SPEED_GAIN",  "TURN_RADIUS",    "ATC_ACCEL_MAX", "ATC_DECEL_MAX", "ATC_STR_RAT_MAX",
      "WP_ACCEL",         "FS_GCS_TIMEOUT", "FS_TIMEOUT",    "SYSID_MYGCS",   "MAV_GCS_SYSID",
      "FS_GCS_ENABLE",    "FS_ACTION",      "WP_RADIUS"};

  /// Ignores any other name.
  void handle(const std::string& name, double value);
  [[nodiscard]] std::optional<double> find(const std::string& name) const;
  [[nodiscard]] bool empty() const { return values_.empty(); }
  /// Whether those that every version has are known.
  [[nodiscard]] bool are_told() const;

  /// What must change for the end of our heartbeats to stop the boat; empty if nothing.
  [[nodiscard]] std::vector<std::string> failsafe_fixes(unsigned own_system_id) const;
  /// Whether a failsafe, whichever station it watches, keeps the boat off the land.
  [[nodiscard]] Result<> failsafe_action() const;
  /// The failsafe leaves the motors off, and does not keep station.
  [[nodiscard]] bool failsafe_drifts() const;
  /// Whether an enabled fence lets the boat go `reach_m` from where it is armed, and would stop it
  /// safely.
  [[nodiscard]] Result<> fence(double reach_m) const;
  /// Whether GUIDED takes a stream of goals.
  [[nodiscard]] Result<> guidance() const;

  [[nodiscard]] Handling handling(double cruise_mps) const;

  struct Conditions {
    double speed_mps = 0;
    double current_mps = 0;
    double margin_m = 0;
  };
  /// The least shore margin that keeps this boat off the land. Fails if the mission's is less.
  [[nodiscard]] Result<double> margin_m(const pb::AutopilotSettings& settings,
                                        const Conditions& conditions) const;

 private:
  /// `otherwise` unless it is known and above zero, which to ArduPilot means no limit.
  [[nodiscard]] double positive(const std::string& name, double otherwise) const;
  [[nodiscard]] const char* station_name() const;
  [[nodiscard]] double failsafe_s() const;

  std::map<std::string, double> values_;
};

}  // namespace flotilla::mavlink
