#pragma once

#include <atomic>
#include <cmath>
#include <optional>

namespace flotilla {

/// The latest water temperature that a boat has measured. Any thread may use it.
class WaterTemperature {
 public:
  /// The thermometer's first reply comes within `first_reply_s` of a measurement's start.
  explicit WaterTemperature(double first_reply_s) : first_reply_s_(first_reply_s) {}

  /// A value that no lake has, such as one in other units, is ignored.
  void record(double celsius) {
    constexpr double kColdestC = -5;
    constexpr double kWarmestC = 50;
    if (celsius >= kColdestC && celsius <= kWarmestC) celsius_ = celsius;
  }

  [[nodiscard]] std::optional<double> celsius() const {
    const double latest = celsius_;
    return std::isnan(latest) ? std::nullopt : std::optional(latest);
  }
  [[nodiscard]] double first_reply_s() const { return first_reply_s_; }

 private:
  double first_reply_s_;
  std::atomic<double> celsius_ = NAN;
};

}  // namespace flotilla
