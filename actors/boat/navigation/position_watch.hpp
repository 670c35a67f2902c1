#pragma once

#include <optional>
#include <string>

#include "core/result.hpp"
#include "core/vehicle.hpp"
#include "core/water/workspace.hpp"

namespace flotilla {

/// Decides whether a vehicle's fix can be steered by.
class PositionWatch {
 public:
  explicit PositionWatch(const Workspace& workspace) : workspace_(workspace) {}

  /// A fix that moved further than the hull did is distrusted until it comes back, or until a
  /// pilot has had the boat. A small jump can pass under way, so its end is trusted too.
  Result<Point> check_fix(const VehicleState& state);

  [[nodiscard]] std::optional<Point> last_trusted() const { return trusted_; }

 private:
  const Workspace& workspace_;
  std::optional<Point> trusted_;
  double travelled_m_ = 0;  ///< At the last trusted fix, as is the heading.
  double heading_rad_ = 0;
  Point passed_jump_;  ///< The latest that was trusted.
};

}  // namespace flotilla
