#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/level/settings.hpp"
#include "core/planner.hpp"
#include "planners/level_track/memory.hpp"

namespace flotilla::level_track {

/// Judges where teams can follow the contour, from the chart and the samples.
class StartPoints {
 public:
  /// Keeps references to both.
  StartPoints(const PlanRequest& request, const level::Settings& settings)
      : request_(request), settings_(settings) {}

  /// Whether a team can form there and sail its opening square.
  [[nodiscard]] bool has_clearance(Point place) const;
  /// Whether the boat can get there with range to spare for following the contour.
  [[nodiscard]] bool can_afford(const BoatView& boat, Point place) const;

  /// A place on the model's contour to start from, if `only_new` one that no boat has been near.
  /// None until readings lie on both sides of the level.
  [[nodiscard]] std::optional<Point> start_for(const BoatView& boat, const Memory& memory,
                                               bool only_new) const;
  /// Whether the team's latest readings lie on both sides of the level.
  [[nodiscard]] bool was_on_contour(const Team& team) const;
  /// The latest of the boat's last `stops` stops that has clearance.
  [[nodiscard]] std::optional<Point> last_clear_stop(const BoatView& boat, std::size_t stops) const;

 private:
  /// The formation's radius, and its opening square with a step to spare.
  [[nodiscard]] double clearance_needed_m() const {
    constexpr double kStepsOfClearance = 3;
    return settings_.radius_m + kStepsOfClearance * settings_.step_m;
  }
  [[nodiscard]] std::vector<const Sample*> latest(const std::string& boat, std::size_t stops) const;

  const PlanRequest& request_;
  const level::Settings& settings_;
};

}  // namespace flotilla::level_track
