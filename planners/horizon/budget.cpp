#include "planners/horizon/budget.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace flotilla::horizon {
namespace {

/// No hull follows its line exactly.
constexpr double kPlannedRange = 0.995;
/// However many stops are permitted, no more than this many are made in one stop spacing.
constexpr double kMostStopsInSpacing = 12;
/// Legs shorter than this share of the water's size add little to the shape of a route.
constexpr double kShortestLeg = 0.2;
constexpr double kFewestLegs = 4;
/// With this many times more stops than such legs, stops are also made along the legs.
constexpr double kDenseRatio = 1.9;
/// For the whole fleet. It bounds the cost of a decision; the rest of the mission is planned later.
constexpr double kMostPlannedLegs = 64;
/// A boat keeps the number of stops that it had planned while it is this near to its fair share.
constexpr double kToleratedStops = 2;

double sum(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

/// Stops come twice in a spacing while they take under a fifth of the time. Once they take longer
/// than the legs between them, they come less than once.
double free_step_m(const BoatView& boat, double spacing_m) {
  const double dwell_m = boat.dwell_s * boat.speed_mps;
  if (dwell_m < spacing_m) return std::clamp(4 * dwell_m, spacing_m / 2, spacing_m);
  return std::min(std::sqrt(spacing_m * dwell_m), 2 * spacing_m);
}

/// Whole numbers near `shares` whose sum is from `least` to `most`, as like `planned` as is fair.
std::vector<int> apportion(std::span<const double> shares, std::span<const int> planned, int least,
                           int most) {
  std::vector<int> counts;
  std::vector<double> excess;
  for (std::size_t i = 0; i < shares.size(); ++i) {
    const double wanted = planned[i] < 0 ? shares[i] : planned[i];
    const double fair =
        std::clamp(wanted, shares[i] - kToleratedStops, shares[i] + kToleratedStops);
    counts.push_back(shares[i] > 0 ? static_cast<int>(std::lround(fair)) : 0);
  }
  const auto adjust = [&](int change) {
    std::size_t chosen = 0;
    double neediest = -HUGE_VAL;
    for (std::size_t i = 0; i < counts.size(); ++i) {
      const double need = change * (shares[i] - counts[i]);
      if (shares[i] <= 0 || counts[i] + change < 0 || need <= neediest) continue;
      chosen = i;
      neediest = need;
    }
    counts[chosen] += change;
  };
  int total = std::accumulate(counts.begin(), counts.end(), 0);
  for (; total > most; --total) adjust(-1);
  for (; total < least; ++total) adjust(1);
  return counts;
}

}  // namespace

double useful_range_m(const PlanRequest& request, const BoatView& boat) {
  for (std::size_t parameter = 0; parameter < request.models.size(); ++parameter) {
    if (boat.measures(parameter)) return kPlannedRange * std::max(boat.range_left_m, 0.0);
  }
  return 0;
}

double fleet_range_m(const PlanRequest& request) {
  double range_m = 0;
  for (const BoatView& boat : request.boats) range_m += useful_range_m(request, boat);
  return range_m;
}

double stops_to_make(const PlanRequest& request) {
  const double spacing_m = request.goal.stop_spacing_m;
  double stops = 0;
  double under_way = 0;
  for (const BoatView& boat : request.boats) {
    const double step_m =
        request.stops_left ? spacing_m / kMostStopsInSpacing : free_step_m(boat, spacing_m);
    stops += useful_range_m(request, boat) / step_m;
    if (!boat.asking && std::holds_alternative<FollowRoute>(boat.task)) ++under_way;
  }
  return request.stops_left ? std::min(stops, *request.stops_left + under_way) : stops;
}

Budget share_out(const PlanRequest& request, std::span<const int> planned, double area_m2) {
  std::vector<double> ranges_m;
  double worth_planning = 0;
  for (const BoatView& boat : request.boats) {
    const double range_m = ranges_m.emplace_back(useful_range_m(request, boat));
    const double legs = range_m / (kShortestLeg * std::sqrt(area_m2));
    if (range_m > 0) worth_planning += std::max(legs, kFewestLegs);
  }
  const double stops = stops_to_make(request);
  Budget budget{.allowances = std::vector<Allowance>(ranges_m.size())};
  if (stops <= 0) return budget;

  const bool dense = stops > kDenseRatio * worth_planning;
  const double legs = dense ? worth_planning : stops;
  const double planned_legs = std::min(legs, kMostPlannedLegs);
  const double horizon = planned_legs / legs;  // The share of the mission's rest that is planned.
  if (dense) budget.spacing_m = sum(ranges_m) / stops;
  budget.leg_m = sum(ranges_m) / std::max(legs, 1.0);

  std::vector<double> shares = ranges_m;
  for (double& share : shares) share *= planned_legs / sum(ranges_m);
  const bool exact = request.stops_left && !dense && horizon == 1;
  const auto total = static_cast<int>(std::lround(planned_legs));
  const int leeway = exact ? 0 : total / 8;
  const std::vector<int> counts = apportion(shares, planned, total - leeway, total + leeway);
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const BoatView& boat = request.boats[i];
    // A boat that is given no stop retires, so only the last stops of all may pass one by.
    const bool must_go_on = boat.asking && (horizon < 1 || dense) && shares[i] > 0;
    const int count = std::max(counts[i], must_go_on ? 1 : 0);
    budget.allowances[i] = {static_cast<std::size_t>(count), horizon * ranges_m[i],
                            request.goal.must_return ? horizon : 0};
    budget.period_s =
        std::max(budget.period_s, horizon * ranges_m[i] / boat.speed_mps + count * boat.dwell_s);
  }
  return budget;
}

}  // namespace flotilla::horizon
