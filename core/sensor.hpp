#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/point.hpp"
#include "core/result.hpp"

namespace flotilla {

/// Values by parameter name, in the parameter's own units.
using Readings = std::map<std::string, double>;

struct ReadRequest {
  Point position;     ///< Only a simulated sensor needs these, to look up its field.
  double time_s = 0;  ///< Mission time.
};

/// One instrument. Its actor calls `start`, then `poll` until there is an outcome. No call blocks.
class Sensor {
 public:
  virtual ~Sensor() = default;

  /// Begins a measurement, abandoning any that is under way.
  virtual void start(const ReadRequest& request) = 0;
  /// Nothing while it is still settling or averaging; then the readings, or why there are none.
  virtual std::optional<Result<Readings>> poll() = 0;
};

}  // namespace flotilla
