#pragma once

#include <cstddef>

#include "planners/horizon/route/route.hpp"

namespace flotilla::horizon {

/// The route's first `legs` as a task with `stops` stops, of which the last is at its end. Stops
/// that the waypoints cannot hold are spread along the legs.
FollowRoute order_for(const Route& route, std::size_t legs, std::size_t stops);

}  // namespace flotilla::horizon
