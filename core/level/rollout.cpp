#include "core/level/rollout.hpp"

#include <algorithm>
#include <utility>

namespace flotilla::level {

Rollout roll_out(const TestField& field, const Settings& settings,
                 std::shared_ptr<const Networks> networks, Point start, std::size_t robots,
                 std::size_t steps, Rng& rng) {
  Tracker tracker(settings, std::move(networks));
  Path places;
  for (std::size_t robot = 0; robot < robots; ++robot)
    places.push_back(start + settings.slot(robot, robots));
  std::vector<Point> moves(robots);
  Rollout run;
  while (run.size() < steps && !tracker.is_lost() && std::ranges::all_of(places, field.is_open)) {
    Point centre;
    for (const Point place : places) centre = centre + place * (1 / static_cast<double>(robots));
    std::vector<Reading> team;
    team.reserve(robots);
    for (std::size_t robot = 0; robot < robots; ++robot) {
      team.push_back({field.value(places[robot]) + field.noise_sd * rng.normal(),
                      places[robot] - centre, moves[robot]});
    }
    moves = tracker.step(team);
    for (std::size_t robot = 0; robot < robots; ++robot)
      places[robot] = places[robot] + moves[robot];
    if (tracker.on_contour()) {
      run.push_back({centre, *tracker.state()});
    } else if (!run.empty()) {
      break;
    }
  }
  return run;
}

}  // namespace flotilla::level
