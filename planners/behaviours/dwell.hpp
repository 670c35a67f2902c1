#pragma once

#include <optional>

#include "core/behaviour.hpp"

namespace flotilla {

/// The wait at a stop, in which a sensor settles, and the measurement after it.
class Dwell {
 public:
  explicit Dwell(double duration_s) : duration_s_(duration_s) {}

  StepResult wait_and_measure(const Situation& situation, Helm& helm,
                              const MeasureRequest& request = {}) {
    if (!until_s_) until_s_ = situation.time_s + duration_s_;
    if (situation.time_s < *until_s_) return {.wake_s = *until_s_};
    helm.measure(request);
    return {};
  }

  /// The next wait starts afresh.
  void reset() { until_s_.reset(); }

 private:
  double duration_s_;
  std::optional<double> until_s_;
};

}  // namespace flotilla
