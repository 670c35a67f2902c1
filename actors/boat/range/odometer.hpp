#pragma once

#include <optional>

#include "core/point.hpp"

namespace flotilla {

/// The distance that a boat has travelled since its journal began, across restarts of its program.
/// The vehicle's own count may or may not have restarted too, so only its changes are used.
class Odometer {
 public:
  /// From the journal's last track point, if it has one.
  Odometer(double journalled_m, std::optional<Point> journalled_at)
      : total_m_(journalled_m), journalled_at_(journalled_at) {}

  /// The way from the last track point to the first position was not seen, and counts as straight.
  void update(double vehicle_m, std::optional<Point> position) {
    total_m_ += vehicle_m - vehicle_m_.value_or(vehicle_m);
    vehicle_m_ = vehicle_m;
    if (!position || !journalled_at_) return;
    total_m_ += distance_m(*journalled_at_, *position);
    journalled_at_.reset();
  }

  [[nodiscard]] double total_m() const { return total_m_; }

 private:
  double total_m_;
  std::optional<Point> journalled_at_;
  std::optional<double> vehicle_m_;
};

}  // namespace flotilla
