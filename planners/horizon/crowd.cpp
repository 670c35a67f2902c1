#include "planners/horizon/crowd.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "planners/horizon/budget.hpp"
#include "planners/parts/routing.hpp"
#include "planners/registry.hpp"

namespace flotilla::horizon {
namespace {

/// Only the latest readings are looked at, which bounds the cost and brings boats back to old
/// water.
constexpr std::size_t kMostReadings = 2048;

/// A goal drawn within this reach is about one average leg away.
constexpr double kReachInLegs = 1.3;
constexpr int kDraws = 48;

/// A reading, or another boat, which closes a gap only for the parameters that it measures.
struct Taken {
  Point position;
  std::uint64_t parameters = 0;
};

std::uint64_t parameters_read(const Sample& sample) {
  std::uint64_t missing = 0;
  for (std::size_t i = 0; i < sample.values.size(); ++i) {
    missing |= std::uint64_t{std::isnan(sample.values[i])} << i;
  }
  return ~missing;
}

class GapFinder {
 public:
  GapFinder(const PlanRequest& request, bool intentional)
      : request_(request), leg_m_(fleet_range_m(request) / std::max(stops_to_make(request), 1.0)) {
    for (const Sample& sample :
         request.samples.last(std::min(request.samples.size(), kMostReadings))) {
      taken_.push_back({sample.position, parameters_read(sample)});
    }
    for (const BoatView& boat : request.boats) {
      if (boat.asking) continue;
      const auto* route = std::get_if<FollowRoute>(&boat.task);
      const bool use_goal = intentional && route != nullptr && !route->waypoints.empty();
      taken_.push_back({use_goal ? route->waypoints.back().position : boat.position, boat.sensors});
    }
  }

  Task task_for(const BoatView& boat, Rng& rng) {
    const double range_m = useful_range_m(request_, boat);
    if (range_m <= (is_newcomer(boat) ? 0 : leg_m_ / 4)) return Retire{};
    // With few stops to make, a leg could otherwise be so long that every draw falls on land.
    const double reach_m =
        std::min({kReachInLegs * leg_m_, range_m, std::sqrt(request_.water.area_m2())});
    const Path near = taken_near(boat, 2 * reach_m, rng);
    std::vector<std::pair<double, Point>> gaps;
    for (int draw = 0; draw < kDraws; ++draw) {
      const Point place = boat.position + unit_vector(rng.uniform(0, 2 * std::numbers::pi)) *
                                              (reach_m * std::sqrt(rng.uniform()));
      if (!may_reach(request_.goal, boat, place) || !request_.water.is_navigable(place)) continue;
      gaps.emplace_back(-gap_m(place, near, reach_m), place);
    }
    std::ranges::stable_sort(gaps, {}, &std::pair<double, Point>::first);
    const Point goal = first_affordable(boat, gaps, reach_m, rng);
    taken_.push_back({goal, boat.sensors});
    return FollowRoute{{{goal}}};
  }

 private:
  /// For one of the boat's parameters, drawn afresh each time so that all have their turn.
  Path taken_near(const BoatView& boat, double radius_m, Rng& rng) const {
    std::size_t parameter = rng.below(request_.models.size());
    while (!boat.measures(parameter)) parameter = rng.below(request_.models.size());
    Path near;
    for (const auto& [place, parameters] : taken_) {
      const Point way = place - boat.position;
      if ((parameters >> parameter & 1) != 0 && dot(way, way) < radius_m * radius_m) {
        near.push_back(place);
      }
    }
    return near;
  }

  static double gap_m(Point place, const Path& near, double most_m) {
    double least_m2 = most_m * most_m;
    for (const Point other : near) least_m2 = std::min(least_m2, dot(other - place, other - place));
    return std::sqrt(least_m2);
  }

  Point first_affordable(const BoatView& boat, std::span<const std::pair<double, Point>> gaps,
                         double reach_m, Rng& rng) const {
    constexpr std::size_t kMostRouted = 6;
    const WaterMap& water = request_.water;
    for (const auto& [gap, place] : gaps.first(std::min(gaps.size(), kMostRouted))) {
      const double way_m = water.route_length_m(boat.position, place);
      if (way_m < 2 * reach_m &&
          way_m + range_to_keep_m(request_, boat, place) <= boat.range_left_m) {
        return place;
      }
    }
    const Point anywhere = random_place(water, boat.position, rng);
    return path_head(way_towards(water, boat.position, anywhere), reach_m).back();
  }

  const PlanRequest& request_;
  double leg_m_;
  std::vector<Taken> taken_;
};

}  // namespace

Plan fill_gaps(const PlanRequest& request, bool intentional, Rng& rng) {
  GapFinder finder(request, intentional);
  return answer_each(request,
                     [&](std::size_t boat) { return finder.task_for(request.boats[boat], rng); });
}

}  // namespace flotilla::horizon
