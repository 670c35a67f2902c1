#include "planners/horizon/budget.hpp"

#include <algorithm>
#include <cmath>

namespace flotilla::horizon {
namespace {

/// No hull follows its line exactly.
constexpr double kPlannedRange = 0.995;
constexpr double kMaxStopsInSpacing = 12;
/// More waypoints than this, in the distance between two tracks, add little to a route's shape.
constexpr double kWaypointsPerTrackGap = 2.5;
constexpr double kMinWaypointsEach = 8;
constexpr double kMaxWaypointsPerStop = 2;
constexpr double kMaxWaypoints = 36;
/// The range that a pass needs, over that of a tour of a square grid.
constexpr double kPassOverhead = 1.05;
constexpr double kMinWaypointsInPass = 5.0;
constexpr double kMaxPasses = 3.0;

}  // namespace

double planned_range_m(const BoatView& boat) {
  return kPlannedRange * std::max(boat.range_left_m, 0.0);
}

// Stops come twice in a spacing while they take under a fifth of the time. Once they take longer
// than the legs between them, they come less than once.
double default_stops(const MissionGoal& goal, const BoatView& boat) {
  const double spacing_m = goal.stop_spacing_m;
  const double dwell_m = boat.dwell_s * boat.speed_mps;
  const double step_m = dwell_m < spacing_m
                            ? std::clamp(4 * dwell_m, spacing_m / 2, spacing_m)
                            : std::min(std::sqrt(spacing_m * dwell_m), 2 * spacing_m);
  return planned_range_m(boat) / step_m;
}

double max_stops(const MissionGoal& goal, double range_m) {
  return kMaxStopsInSpacing * range_m / goal.stop_spacing_m;
}

double stops_per_waypoint(const MissionGoal& goal, const Totals& totals) {
  if (!(totals.stops > 0 && totals.range_m > 0)) return 1;
  const double stop_step_m = totals.range_m / totals.stops;
  const double reading_step_m = std::min(stop_step_m, goal.sample_every_m.value_or(HUGE_VAL));
  const double track_gap_m = totals.area_m2 / (totals.range_m + totals.readings * reading_step_m);
  const double useful_leg_m = std::min(track_gap_m / kWaypointsPerTrackGap,
                                       totals.range_m / totals.boats / kMinWaypointsEach);
  return std::max({reading_step_m, useful_leg_m, stop_step_m / kMaxWaypointsPerStop}) / stop_step_m;
}

// A tour of n even places in an area A is about sqrt(n A) long, so k passes cost sqrt(k) times one.
double pass_share(const Totals& totals, double stops_per_waypoint) {
  const double waypoints = totals.stops / stops_per_waypoint;
  const double affordable =
      std::pow(totals.range_m / kPassOverhead, 2) / (waypoints * totals.area_m2);
  const double passes =
      std::min({affordable, waypoints / totals.boats / kMinWaypointsInPass, kMaxPasses});
  return passes >= 2 ? 1 / std::floor(passes) : 1;
}

std::size_t max_waypoints(double stops_per_waypoint) {
  return static_cast<std::size_t>(kMaxWaypoints / std::min(stops_per_waypoint, 1.0));
}

Allowance allowance_for(const MissionGoal& goal, const BoatView& boat, double stops,
                        double pass_stops, double stops_per_waypoint,
                        std::optional<std::size_t> last_count) {
  stops = std::round(stops);
  if (stops < 1) return {};
  const double wanted = std::max(stops / stops_per_waypoint, 1.0);
  const double horizon =
      std::min({1.0, std::max(pass_stops, 1.0) / stops,
                static_cast<double>(max_waypoints(stops_per_waypoint)) / wanted});
  double count = std::max(std::round(horizon * wanted), 1.0);
  if (const auto last = static_cast<double>(last_count.value_or(0));
      stops_per_waypoint != 1 && last > 0 && std::abs(last - count) <= 1) {
    count = last;
  }
  return {static_cast<std::size_t>(count), horizon * planned_range_m(boat),
          goal.must_return ? horizon : 0};
}

}  // namespace flotilla::horizon
