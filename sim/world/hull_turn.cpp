#include "sim/world/hull_turn.hpp"

#include <algorithm>

namespace flotilla {

Motion turned(const Handling& handling, Motion motion, Point mark, Manoeuvre manoeuvre,
              double step_s) {
  const double wanted_mps = (manoeuvre == Manoeuvre::kTurnAstern ? -1 : 1) * handling.turning_mps();
  const double most_mps = handling.braking_mps2 * step_s;
  motion.speed_mps += std::clamp(wanted_mps - motion.speed_mps, -most_mps, most_mps);
  const double most_rad =
      std::min(handling.turn_rate_rad_s, std::abs(motion.speed_mps) / handling.least_radius_m) *
      step_s;
  motion.heading_rad += std::clamp(turn_towards_rad(motion, mark), -most_rad, most_rad);
  motion.position = motion.position + unit_vector(motion.heading_rad) * (motion.speed_mps * step_s);
  return motion;
}

}  // namespace flotilla
