#include "core/mission/sorties.hpp"

#include <algorithm>

namespace flotilla {

std::optional<double> SortieSchedule::start_s(unsigned next, double landed_s) const {
  constexpr double kDayS = 86'400;
  const unsigned a_day = std::max(sorties.value_or(1), 1U);
  const bool until_the_end = asks_for_recharging && duration_s && !sorties && !days;
  if (!until_the_end && next >= a_day * std::max(days.value_or(1), 1U)) return {};
  const unsigned day = days ? next / a_day : 0;
  const double start_s = std::max(landed_s + recharge_s, day * kDayS);
  if (duration_s && start_s >= *duration_s) return {};
  return start_s;
}

}  // namespace flotilla
