#include "actors/boat/navigator.hpp"

#include <algorithm>

namespace flotilla {
namespace {

constexpr double kStallAfterS = 60;
constexpr double kProgressM = 1;

double distance_to_leg_m(Point position, Point from, Point to) {
  const Point leg = to - from;
  const double share = from == to ? 0 : dot(position - from, leg) / dot(leg, leg);
  return distance_m(position, between(from, to, std::clamp(share, 0.0, 1.0)));
}

}  // namespace

SteerProgress Navigator::steer(Point position, Point destination, double mission_s) {
  const double radius_m = vehicle_.arrival_radius_m();
  const double corridor_m = std::max(2 * radius_m, workspace_.margin_m() / 2);
  if (destination != destination_) {
    // Plotting from the last corner, not from a noisy fix beside it, keeps planned legs as planned.
    const bool at_corner = leg_start_ && distance_m(position, *leg_start_) <= corridor_m;
    if (!plot(at_corner ? *leg_start_ : position, destination)) return SteerProgress::kNoWay;
  } else if (!corners_.empty() &&
             distance_to_leg_m(position, *leg_start_, corners_.front()) > corridor_m) {
    if (!plot(position, destination)) return SteerProgress::kNoWay;
  }

  while (!corners_.empty() && distance_m(position, corners_.front()) <= radius_m) {
    leg_start_ = corners_.front();
    corners_.pop_front();
    nearest_m_.reset();
  }
  if (corners_.empty()) {
    leg_left_m_ = 0;
    stalled_ = false;
    return SteerProgress::kArrived;
  }
  vehicle_.go_to(corners_.front());
  leg_left_m_ = distance_m(position, corners_.front());
  watch_progress(mission_s);
  return SteerProgress::kUnderWay;
}

void Navigator::halt() {
  vehicle_.halt();
  destination_.reset();
  nearest_m_.reset();
  leg_left_m_ = 0;
  stalled_ = false;
}

bool Navigator::plot(Point from, Point destination) {
  const std::optional<Path> path = workspace_.is_clear(from, destination)
                                       ? Path{from, destination}
                                       : workspace_.route(from, destination);
  if (!path) {
    halt();
    return false;
  }
  // Being pushed off a leg is no progress, so only a new destination restarts the stall watch.
  if (destination != destination_) nearest_m_.reset();
  destination_ = destination;
  leg_start_ = from;
  corners_.assign(path->begin(), path->end());
  corners_.pop_front();
  return true;
}

void Navigator::watch_progress(double mission_s) {
  const bool nearer = nearest_m_ && leg_left_m_ < *nearest_m_ - kProgressM;
  if (nearer || !nearest_m_) {
    nearest_m_ = leg_left_m_;
    nearest_at_s_ = mission_s;
  }
  stalled_ = !nearer && (stalled_ || mission_s - nearest_at_s_ > kStallAfterS);
}

}  // namespace flotilla
