#include "planners/horizon/route/order.hpp"

#include <algorithm>
#include <cmath>

#include "planners/parts/routing.hpp"

namespace flotilla::horizon {

FollowRoute order_for(const Route& route, std::size_t legs, std::size_t stops) {
  double left_m = 0;
  for (std::size_t leg = 0; leg < legs; ++leg) left_m += route.leg_m(leg);
  std::size_t spare_stops = stops - std::min(stops, legs);
  FollowRoute order;
  for (std::size_t leg = 0; leg < legs; ++leg) {
    const double leg_m = route.leg_m(leg);
    const double share = left_m > leg_m ? leg_m / left_m : 1;
    const auto on_the_way =
        static_cast<std::size_t>(std::round(share * static_cast<double>(spare_stops)));
    spare_stops -= on_the_way;
    left_m -= leg_m;
    const FollowRoute part =
        stops_along(route.leg_path(leg), leg_m / static_cast<double>(on_the_way + 1));
    order.waypoints.insert(order.waypoints.end(), part.waypoints.begin(), part.waypoints.end());
    order.waypoints.back().stop = (leg + 1) * stops / legs > leg * stops / legs;
  }
  return order;
}

}  // namespace flotilla::horizon
