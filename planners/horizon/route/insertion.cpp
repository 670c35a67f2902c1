#include "planners/horizon/route/insertion.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "planners/parts/routing.hpp"

namespace flotilla::horizon {
namespace {

/// What a waypoint costs beside its detour, in mean legs.
constexpr double kWaypointPrice = 2;
/// So many insertions may turn out to cost far more through water, for each one that is made.
constexpr std::size_t kRetriesPerWaypoint = 2;

double squared_gap_m2(const Neighbourhood& around, Point place) {
  double least_m2 = HUGE_VAL;
  for (const auto& [position, time_s, lender] : around.known) {
    const double aged_m = around.ageing_mps * std::max(around.time_s - time_s, 0.0);
    const double lent_m = lender == 0 ? 0 : around.lenders[lender - 1].distance_m;
    least_m2 = std::min(
        least_m2, dot(position - place, position - place) + aged_m * aged_m + lent_m * lent_m);
  }
  return least_m2;
}

/// How much a reading at each target would lower the weighted sum of the targets' squared gaps.
class Gains {
 public:
  Gains(const Neighbourhood& region, std::span<const Point> waypoints)
      : region_(region), gains_(region.targets.size()) {
    constexpr double kWidestGap = 5;  // In spacings.
    const double widest_m2 = std::pow(kWidestGap * region.spacing_m, 2);
    for (std::size_t target = 0; target < gains_.size(); ++target) {
      const Point place = region.targets[target];
      double gap_m2 = std::min(widest_m2, squared_gap_m2(region, place));
      for (const Point other : waypoints)
        gap_m2 = std::min(gap_m2, dot(other - place, other - place));
      gaps_m2_.push_back(0);
      set_gap(target, gap_m2);
    }
  }

  [[nodiscard]] double at(std::size_t target) const { return gains_[target]; }

  void measure(Point place) {
    for (std::size_t target = 0; target < gains_.size(); ++target) {
      const Point way = region_.targets[target] - place;
      if (dot(way, way) < gaps_m2_[target]) set_gap(target, dot(way, way));
    }
  }

 private:
  void set_gap(std::size_t target, double gap_m2) {
    const Point place = region_.targets[target];
    const double weight = region_.weights[target];
    const double before_m2 = gaps_m2_[target];
    for (std::size_t other = 0; other < gains_.size(); ++other) {
      const Point way = region_.targets[other] - place;
      const double way_m2 = dot(way, way);
      gains_[other] += weight * (std::max(gap_m2, way_m2) - std::max(before_m2, way_m2));
    }
    gaps_m2_[target] = gap_m2;
  }

  const Neighbourhood& region_;
  std::vector<double> gains_;
  std::vector<double> gaps_m2_;
};

class Inserter {
 public:
  Inserter(const WaterMap& water, const Neighbourhood& region, Route& route)
      : water_(water),
        region_(region),
        route_(route),
        gains_(region, route.waypoints()),
        price_m_(kWaypointPrice * route.allowance().length_m /
                 static_cast<double>(route.allowance().waypoints)),
        retries_(kRetriesPerWaypoint * (route.allowance().waypoints - route.waypoints().size())),
        round_land_m_(region.targets.size()) {}

  /// Inserts until the route has its allowance of waypoints, or none can be afforded.
  void fill() {
    while (route_.waypoints().size() < route_.allowance().waypoints) {
      const std::optional<Choice> choice = best_choice();
      if (!choice) return;
      try_insert(*choice);
    }
  }

 private:
  struct Choice {
    std::size_t target = 0;
    Route::Detour detour;
  };

  [[nodiscard]] std::optional<Choice> best_choice() const {
    const double spare_m = route_.spare_m();
    std::optional<Choice> choice;
    double best = 0;
    for (std::size_t target = 0; target < region_.targets.size(); ++target) {
      if (gains_.at(target) <= best * price_m_ || round_land_m_[target] > spare_m) continue;
      Route::Detour detour = route_.cheapest_detour(region_.targets[target]);
      detour.extra_m += round_land_m_[target];
      const double worth = gains_.at(target) / (detour.extra_m + price_m_);
      if (detour.extra_m > spare_m || worth <= best) continue;
      best = worth;
      choice = {target, detour};
    }
    return choice;
  }

  /// Only a detour that has been chosen is measured through water.
  void try_insert(const Choice& choice) {
    const Point place = region_.targets[choice.target];
    double& round_land_m = round_land_m_[choice.target];
    if (!water_.is_navigable(place)) {
      round_land_m = HUGE_VAL;
      return;
    }
    Route longer = route_;
    longer.insert(choice.detour.leg, place);
    const double unforeseen_m = route_.spare_m() - longer.spare_m() - choice.detour.extra_m;
    if (retries_ > 0 && unforeseen_m > std::min(price_m_, route_.spare_m()) / 2) {
      --retries_;
      round_land_m += unforeseen_m;
      return;
    }
    route_ = std::move(longer);
    gains_.measure(place);
    round_land_m = HUGE_VAL;
  }

  const WaterMap& water_;
  const Neighbourhood& region_;
  Route& route_;
  Gains gains_;
  double price_m_;
  std::size_t retries_;
  /// For each target, what land was found to add to a detour. Infinite once it is ruled out.
  std::vector<double> round_land_m_;
};

/// Adds a waypoint where no target can be afforded: half way along the longest leg, or, for a route
/// that goes nowhere yet, as far towards the region as it can.
void insert_on_the_way(const WaterMap& water, const Neighbourhood& region, Route& route, Rng& rng) {
  std::size_t longest = 0;
  const auto counted_m = [&](std::size_t leg) { return route.leg_share(leg) * route.leg_m(leg); };
  for (std::size_t leg = 1; leg <= route.waypoints().size(); ++leg) {
    if (counted_m(leg) > counted_m(longest)) longest = leg;
  }
  Path way = route.leg_path(longest);
  double along_m = route.leg_m(longest) / 2;
  if (route.waypoints().empty() && route.spare_m() > counted_m(0)) {
    way = way_towards(water, way.front(),
                      region.targets.empty() ? random_place(water, way.front(), rng)
                                             : region.targets[rng.below(region.targets.size())]);
    along_m = route.spare_m() / (1 + route.allowance().home_share);
  }
  route.insert(longest,
               water.nearest_navigable(path_head(way, along_m).back(), water.part_of(way.front())));
}

}  // namespace

void insert_waypoints(const WaterMap& water, const Neighbourhood& region, Route& route, Rng& rng) {
  const std::size_t count = route.allowance().waypoints;
  if (route.waypoints().size() >= count) return;
  Inserter inserter(water, region, route);
  inserter.fill();
  if (route.waypoints().size() < count) {
    route.two_opt();
    inserter.fill();
  }
  while (route.waypoints().size() < count) insert_on_the_way(water, region, route, rng);
}

void erase_waypoints(const Neighbourhood& around, std::size_t count, Route& route) {
  while (route.waypoints().size() > count) {
    const std::span<const Point> waypoints = route.waypoints();
    std::size_t weakest = 0;
    double least = HUGE_VAL;
    for (std::size_t i = 0; i < waypoints.size(); ++i) {
      const auto away_m2 = [&](Point other) {
        return dot(other - waypoints[i], other - waypoints[i]);
      };
      double gap_m2 = squared_gap_m2(around, waypoints[i]);
      for (std::size_t other = 0; other < waypoints.size(); ++other) {
        if (other != i) gap_m2 = std::min(gap_m2, away_m2(waypoints[other]));
      }
      const auto nearest = std::ranges::min_element(around.targets, {}, away_m2);
      const double worth = gap_m2 * std::sqrt(around.weights[nearest - around.targets.begin()]);
      if (worth >= least) continue;
      least = worth;
      weakest = i;
    }
    route.erase(weakest);
  }
}

}  // namespace flotilla::horizon
