#pragma once

#include <string>
#include <vector>

#include "core/point.hpp"

namespace flotilla {

/// One stop's readings.
struct Sample {
  Point position;
  double time_s = 0;           ///< Since the mission began.
  std::vector<double> values;  ///< One a parameter, in its own units; NaN where there is none.
  std::string source = {};     ///< The boat or station that took it.
  bool calibration = false;    ///< It judges the models, and is kept out of them.
};

}  // namespace flotilla
