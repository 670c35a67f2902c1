#include "actors/boat/navigation/station_keeper.hpp"

namespace flotilla {

SteerProgress StationKeeper::go_home(const Situation& situation) {
  const SteerProgress progress =
      navigator_.is_ashore() ? SteerProgress::kArrived
                             : navigator_.steer(situation.position, home_, situation.time_s);
  if (progress != SteerProgress::kArrived)
    return navigator_.stalled() ? SteerProgress::kNoWay : progress;
  mooring_ = situation.position;
  navigator_.haul_out();
  return progress;
}

void StationKeeper::keep_station(const Situation& situation, bool is_in_reach) {
  const Point position = situation.position;
  if (navigator_.is_ashore()) return navigator_.halt();
  if (!is_in_reach &&
      navigator_.steer(position, home_, situation.time_s) == SteerProgress::kUnderWay)
    return;
  const Workspace& workspace = chart_.workspace();
  const double margin_m = workspace.margin_m();
  const double clearance_m = workspace.clearance_m(position);
  if (clearance_m >= margin_m) {
    refuge_.reset();
  } else if (!refuge_ && clearance_m < margin_m / 2 && distance_m(position, home_) > 2 * margin_m) {
    // Further in than the edge, which from here might count as reached already.
    const Point edge = workspace.nearest_navigable(position, workspace.part_of(home_));
    const Point beyond =
        edge + unit_vector(angle_rad(edge - position)) * vehicle_.arrival_radius_m();
    refuge_ = workspace.is_clear(edge, beyond) ? beyond : edge;
  }
  if (refuge_ && navigator_.steer(position, *refuge_, situation.time_s) == SteerProgress::kUnderWay)
    return;
  refuge_.reset();
  navigator_.halt();
}

bool StationKeeper::leave_closed_water(const Situation& situation, bool is_home) {
  const Workspace& open_water = chart_.workspace();
  if (!exit_ && !is_home && !navigator_.is_ashore() && chart_.is_closed(situation.position))
    exit_ = open_water.nearest_navigable(situation.position, open_water.part_of(home_));
  if (exit_) {
    navigator_.set_workspace(chart_.original());
    if (navigator_.steer(situation.position, *exit_, situation.time_s) == SteerProgress::kUnderWay)
      return true;
    exit_.reset();
  }
  navigator_.set_workspace(open_water);
  return false;
}

void StationKeeper::note_new_chart() {
  exit_.reset();
  refuge_.reset();
}

/// Wide enough that a fix which wanders does not send it out again.
bool StationKeeper::is_moored(Point position) const {
  const double radius_m = 3 * vehicle_.arrival_radius_m() + chart_.original().margin_m();
  return navigator_.is_ashore() || distance_m(position, home_) < radius_m ||
         (mooring_ && distance_m(position, *mooring_) < radius_m);
}

}  // namespace flotilla
