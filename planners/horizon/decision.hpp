#pragma once

#include <cstddef>
#include <vector>

#include "core/planner.hpp"
#include "planners/parts/tours.hpp"

namespace flotilla::horizon {

struct Settings {
  bool intentional = false;
  double effort = 1;
  std::size_t joint_boats = 0;
};

/// The water for which some boats are planned.
struct Patch {
  Path targets;  ///< Spread evenly over it.
  double area_m2 = 0;
};

struct Outcome {
  std::vector<Assignment> assignments;
  Tours tours;  ///< The starting point of the next decision.
};

/// How many targets a patch needs. It varies, and the lattice with it, so that no stop settles on
/// a target.
std::size_t draw_target_count(Rng& rng);

/// Optimises the routes of all the request's boats together, starting from `tours`, and gives each
/// asking boat its first leg.
Outcome decide(const PlanRequest& request, const Settings& settings, const Patch& patch,
               const Tours& tours, Rng& rng);

}  // namespace flotilla::horizon
