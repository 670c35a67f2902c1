#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <string_view>

namespace flotilla {

/// What is known of a parameter apart from its readings, in its own units.
struct ParameterTraits {
  double lowest = -HUGE_VAL;
  double highest = HUGE_VAL;
  std::optional<double> shore_value = {};  ///< Its value at the waterline.
  double detection_limit = 0;  ///< If positive, a value below it is known only to be below it.
  double period = 0;           ///< For a direction, one whole turn. Otherwise 0.
};

/// One turn, if the name and unit are those of a direction, such as "Current dir (deg)". Else 0.
double direction_period(std::string_view name_and_unit);

/// The circular mean of the finite `values`.
double mean_direction(std::span<const double> values, double period);

}  // namespace flotilla
