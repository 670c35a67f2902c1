#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "planners/horizon/course.hpp"

namespace flotilla::horizon {

/// How the fleet's range and stops are spread over the plan.
struct Budget {
  std::vector<Allowance> allowances;  ///< One a boat.
  double leg_m = 0;                   ///< The average planned leg.
  double period_s = 0;                ///< Until the last boat has sailed its allowance.
  /// Where there are more stops than are worth planning one by one, boats also stop this often
  /// along their legs. Otherwise infinity.
  double spacing_m = HUGE_VAL;
};

/// The stops that the fleet should still make, those under way included: all that `stops_left`
/// permits, within reason, or else as many as suit the stop spacing and the dwell time.
double stops_to_make(const PlanRequest& request);

/// The range that the boat can put to use: none if it measures nothing.
double useful_range_m(const PlanRequest& request, const BoatView& boat);

/// The sum of that over the boats.
double fleet_range_m(const PlanRequest& request);

/// Shares the stops by range, for a survey of `area_m2`. `planned` holds each boat's stops in the
/// last plan, or a negative number; those counts are kept where they are nearly right, so that the
/// plan stays warm.
Budget share_out(const PlanRequest& request, std::span<const int> planned, double area_m2);

}  // namespace flotilla::horizon
