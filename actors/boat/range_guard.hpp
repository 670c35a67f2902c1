#pragma once

#include <optional>

#include "core/water/workspace.hpp"
#include "messages/mission.pb.h"

namespace flotilla {

/// Says when a boat must give up its work to get home on its reserve.
class RangeGuard {
 public:
  RangeGuard(const Workspace& workspace, const pb::FleetSettings& fleet, double full_range_m,
             Point home);

  /// Once at its reserve it stays so, until the range goes up with a fresh battery.
  void update(Point position, double travelled_m, double range_left_m);

  [[nodiscard]] bool at_reserve() const { return at_reserve_; }
  [[nodiscard]] int battery_swaps() const { return battery_swaps_; }
  /// What planners may use.
  [[nodiscard]] double usable_m() const { return range_left_m_ - reserve_m_ - allowance_m_; }
  /// How far the boat can go in any direction before `update` is needed again.
  [[nodiscard]] double slack_m() const { return slack_m_; }

 private:
  const Workspace& workspace_;
  Point home_;
  bool must_return_;
  double full_range_m_;
  double reserve_m_;
  double allowance_m_;  ///< For steering, so that a plan that just fits can be finished.
  double range_left_m_ = 0;
  double slack_m_ = 0;
  bool at_reserve_ = false;
  int battery_swaps_ = 0;
  double way_home_m_ = 0;
  std::optional<double> routed_at_m_;  ///< The distance travelled when that was worked out.
};

}  // namespace flotilla
