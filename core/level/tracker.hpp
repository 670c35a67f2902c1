#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/level/filter.hpp"
#include "core/level/networks.hpp"
#include "core/level/settings.hpp"

namespace flotilla::level {

/// Steers one boat or a team along a contour, after Zhang, Al-Abri, Wu and Zhang (2020).
/// It has no chart and no position. Every boat of a
/// team runs its own on the same readings, so they agree.
class Tracker {
 public:
  /// It first lies still, to learn the sensors' noise, and then sails a square, to measure the
  /// slope.
  static constexpr std::uint64_t kStillSteps = 8;
  static constexpr std::uint64_t kOpeningSteps = kStillSteps + 4;
  static constexpr std::uint64_t kLostAfterSteps = 40;

  /// With no networks the cooperative Kalman filter steers.
  explicit Tracker(const Settings& settings, std::shared_ptr<const Networks> networks = {});

  /// Takes a reading from each boat, always in the same order, and returns each boat's next move.
  std::vector<Point> step(std::span<const Reading> team);

  /// The estimate that it steers by; none while it lies still.
  [[nodiscard]] std::optional<State> state() const;
  [[nodiscard]] bool on_contour() const { return steps_ > kOpeningSteps && steps_off_ == 0; }
  [[nodiscard]] bool is_lost() const { return steps_off_ >= kLostAfterSteps; }

 private:
  void estimate_noise(std::span<const Reading> team);
  void estimate(std::span<const Reading> team);
  void estimate_curvature(const State& before, Point moved);
  Point move_of_centre();
  [[nodiscard]] Point formation_term(std::span<const Reading> team, std::size_t boat) const;

  Settings settings_;
  std::shared_ptr<const Networks> networks_;
  std::uint64_t steps_ = 0;
  std::uint64_t steps_off_ = 0;
  std::vector<std::vector<double>> still_values_;  ///< By boat.
  std::optional<Filter> cooperative_;
  double last_slope_ = 0;
  double turn_rad_ = 0;                ///< Of its gradient, in a recent step along the contour.
  std::optional<Filter> lstm_filter_;  ///< The LSTM Kalman filter, while it is trusted.
  std::vector<State> window_;
  double cusum_ = 0;  ///< CUSUM of how much worse it predicts the readings than the other filter.
};

}  // namespace flotilla::level
