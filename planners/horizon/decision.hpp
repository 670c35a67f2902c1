#pragma once

#include <cstddef>

#include "planners/horizon/fleet.hpp"

namespace flotilla::horizon {

struct Settings {
  bool intentional = false;
  double effort = 1;
};

/// Optimises the member's route among the readings and its neighbours' forecast routes, and returns
/// the first few legs as its task. The rest becomes its forecast.
///
/// Each route that is drawn up or optimised takes 1 from `routes_left`. Once none is left, the boat
/// follows its forecast as it is, or with none sails to its region.
Task decide(const PlanRequest& request, const Settings& settings, Fleet& fleet, std::size_t id,
            int& routes_left, Rng& rng);

}  // namespace flotilla::horizon
