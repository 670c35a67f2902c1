#include "actors/boat/range/range_guard.hpp"

#include <algorithm>
#include <cmath>

#include "core/mission/separation.hpp"

namespace flotilla {
namespace {

constexpr double kLeastSwapShare = 0.1;  // A smaller rise is a voltage recovering at rest.
constexpr double kRoundTripSteeringShare = 0.005;
constexpr double kOneWaySteeringShare = 0.001;
constexpr double kLeastAllowanceM = 1;
const Drift kCalm;

}  // namespace

RangeGuard::RangeGuard(const Workspace& workspace, const pb::FleetSettings& fleet,
                       double full_range_m, Point home, SailingCosts costs)
    : workspace_(&workspace),
      forecast_(costs.forecast != nullptr ? *costs.forecast : kCalm),
      costs_(costs),
      home_(home),
      must_return_(fleet.must_return()),
      full_range_m_(full_range_m),
      reserve_m_(must_return_ ? fleet.reserve() * full_range_m : 0),
      allowance_m_((must_return_ ? kRoundTripSteeringShare : kOneWaySteeringShare) * full_range_m +
                   kLeastAllowanceM) {}

void RangeGuard::set_workspace(const Workspace& workspace) {
  workspace_ = &workspace;
  is_route_stale_ = true;
}

void RangeGuard::set_traffic(std::size_t boats, double keep_m) {
  constexpr std::size_t kMaxPassed = 12;
  constexpr double kKeepsForEachPass = 0.7;
  constexpr double kReserveShareForPassing = 0.5;
  const double passing_m =
      kKeepsForEachPass * keep_m * static_cast<double>(std::min(boats, kMaxPassed));
  traffic_m_ = std::max(passing_m - kReserveShareForPassing * reserve_m_, 0.0);
}

void RangeGuard::update(Point position, double travelled_m, double range_left_m,
                        std::optional<Point> drift) {
  constexpr double kDriftNoticed = 0.02;  // Of the boat's speed.
  if (routed_at_m_ && range_left_m > range_left_m_ + kLeastSwapShare * full_range_m_) {
    at_reserve_ = falls_short_ = false;
    ++battery_swaps_;
  }
  position_ = position;
  range_left_m_ = range_left_m;
  const Point unforecast = drift ? *drift - forecast_.at(position) : Point{};
  const bool drift_changed = distance_m(unforecast, unforecast_) > kDriftNoticed * costs_.speed_mps;
  if (drift_changed) unforecast_ = unforecast;
  if (at_reserve_ && !drift_changed && !is_route_stale_) return;

  // Retracing is one way home, so a new route is needed only once that bound stops being enough.
  const double worst_effort = effort({1, 0}, {-max_drift_mps(), 0}, costs_.speed_mps);
  // Any of it may have been narrows, to be sailed three times.
  const double retrace_effort = worst_effort + (costs_.keep_m > 0 ? 2 : 0);
  const auto spare_m = [&] {
    return free_range_m() -
           (must_return_ ? way_home_m_ + retrace_effort * (travelled_m - *routed_at_m_) : 0);
  };
  if (is_route_stale_ || drift_changed || spare_m() <= 0) route_home(travelled_m);
  slack_m_ = spare_m() / (2 * worst_effort);
  at_reserve_ = spare_m() <= (at_reserve_ ? kLeastSwapShare * full_range_m_ : 0);
}

void RangeGuard::route_home(double travelled_m) {
  std::optional<Path> way = must_return_ ? workspace_->route(position_, home_) : Path{};
  is_route_stale_ = is_route_stale_ && !way && workspace_->clearance_m(position_) <= 0;
  if (!way && routed_at_m_) return;  // Retracing stays the bound.
  way_home_m_ =
      forecast_.cost_m(way.value_or(Path{position_, home_}), costs_.speed_mps, unforecast_);
  falls_short_ = must_return_ && way_home_m_ + allowance_m_ > range_left_m_;
  if (way && costs_.keep_m > 0)
    way_home_m_ += 2 * longest_narrows_m(*workspace_, *way, costs_.keep_m);
  routed_at_m_ = travelled_m;
}

double RangeGuard::free_range_m() const {
  constexpr double kMaxQueueShare = 0.3;
  if (!must_return_) return range_left_m_;
  double queue_m = std::max(costs_.queue_m, traffic_m_);
  if (costs_.queue_s > 0)
    queue_m +=
        costs_.queue_s * station_keeping_mps(forecast_.at(home_) + unforecast_, costs_.speed_mps);
  return range_left_m_ - reserve_m_ - std::min(queue_m, kMaxQueueShare * full_range_m_);
}

bool RangeGuard::is_worth_recharging() const {
  return range_left_m_ < (1 - kLeastSwapShare) * full_range_m_;
}

double RangeGuard::usable_m() const {
  const double free_m = free_range_m() - allowance_m_;
  if (max_drift_mps() == 0) return free_m;
  // Planners count metres. The way home keeps its length, and the rest is taken as round trips.
  const Path way = {position_, must_return_ ? home_ : position_};
  const double beyond_m = free_m - forecast_.cost_m(way, costs_.speed_mps, unforecast_);
  return path_length_m(way) +
         beyond_m / mean_effort(forecast_.at(position_) + unforecast_, costs_.speed_mps);
}

}  // namespace flotilla
