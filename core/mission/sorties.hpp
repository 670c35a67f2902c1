#pragma once

#include <optional>

namespace flotilla {

/// When boats recharge and go out again. What is unset, the mission leaves open.
struct SortieSchedule {
  std::optional<unsigned> sorties;  ///< A day.
  std::optional<unsigned> days;
  std::optional<double> duration_s;  ///< Of the mission.
  double recharge_s = 0;
  /// With this and a duration, and no count of sorties or days, they go on until the end.
  bool asks_for_recharging = false;

  /// The mission time at which a boat that landed at `landed_s` may set out on sortie `next`,
  /// counted from 0. None if there is no such sortie.
  [[nodiscard]] std::optional<double> start_s(unsigned next, double landed_s) const;
};

}  // namespace flotilla
