#pragma once

namespace flotilla {

class Clock {
 public:
  virtual ~Clock() = default;

  /// Never goes back. Its zero is arbitrary, so readings mean nothing to another process.
  [[nodiscard]] virtual double monotonic_s() const = 0;
  /// Seconds since 1970. It may jump, so it only ever labels things.
  [[nodiscard]] virtual double utc_s() const = 0;
};

}  // namespace flotilla
