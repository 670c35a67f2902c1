#pragma once

#include <optional>

#include "actors/boat/range/sailing_costs.hpp"
#include "core/water/workspace.hpp"
#include "messages/mission.pb.h"

namespace flotilla {

/// Says when a boat must give up its work to get home on its reserve.
class RangeGuard {
 public:
  RangeGuard(const Workspace& workspace, const pb::FleetSettings& fleet, double full_range_m,
             Point home, SailingCosts costs = {});

  void set_workspace(const Workspace& workspace);
  /// It keeps the range to go round some of that many boats, which stay `keep_m` off.
  void set_traffic(std::size_t boats, double keep_m);
  /// Once at its reserve it stays so, until it has a fresh battery or the drift eases.
  /// What the vehicle feels of `drift` beyond the forecast is taken to hold all the way home.
  void update(Point position, double travelled_m, double range_left_m,
              std::optional<Point> drift = {});

  [[nodiscard]] bool at_reserve() const { return at_reserve_; }
  /// A new zone or drift has made the way home longer than even its reserve can cover.
  [[nodiscard]] bool falls_short() const { return falls_short_; }
  [[nodiscard]] int battery_swaps() const { return battery_swaps_; }
  /// Whether a fresh battery would be noticed.
  [[nodiscard]] bool is_worth_recharging() const;
  /// The distance that planners may use.
  [[nodiscard]] double usable_m() const;
  /// How far the boat can go in any direction before `update` is needed again.
  [[nodiscard]] double slack_m() const { return slack_m_; }
  /// No drift that it knows of is faster.
  [[nodiscard]] double max_drift_mps() const { return forecast_.max_mps() + length_m(unforecast_); }

 private:
  void route_home(double travelled_m);
  /// What is left for work once the reserve and the wait at the dock are taken off.
  [[nodiscard]] double free_range_m() const;

  const Workspace* workspace_;
  const Drift& forecast_;
  SailingCosts costs_;
  Point home_;
  bool must_return_;
  double full_range_m_;
  double reserve_m_;
  double traffic_m_ = 0;  ///< For passing other boats, beyond what the reserve can spare.
  double allowance_m_;    ///< For steering, so that a plan that just fits can be finished.
  Point position_;
  Point unforecast_;
  double range_left_m_ = 0;
  double slack_m_ = 0;
  bool at_reserve_ = false;
  bool falls_short_ = false;
  int battery_swaps_ = 0;
  double way_home_m_ = 0;              ///< In range, not in distance.
  std::optional<double> routed_at_m_;  ///< The distance travelled when that was worked out.
  bool is_route_stale_ = true;
};

}  // namespace flotilla
