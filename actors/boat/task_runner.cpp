#include "actors/boat/task_runner.hpp"

#include <algorithm>
#include <cmath>

#include "messages/convert.hpp"

namespace flotilla {

TaskRunner::TaskRunner(const Scenario& scenario, Navigator& navigator, SensorBank& sensors)
    : scenario_(scenario), navigator_(navigator), sensors_(sensors) {}

void TaskRunner::begin(std::uint64_t revision, const pb::Task& task) {
  suspend();
  revision_ = revision;
  task_ = from_message(task);
  waypoint_ = 0;
  if (auto* route = std::get_if<FollowRoute>(&task_)) {
    // The shoreline is the boat's own business, whatever it was told.
    const auto ashore = [this](const Waypoint& waypoint) {
      return scenario_.water().clearance_m(waypoint.position) <= 0;
    };
    route->waypoints.erase(std::ranges::find_if(route->waypoints, ashore), route->waypoints.end());
  }
  done_ = !task.has_route() && !task.has_hold();
}

double TaskRunner::step(const Moment& moment) {
  if (const auto* route = std::get_if<FollowRoute>(&task_)) return follow(*route, moment);
  navigator_.halt();
  if (!wait_until_s_) wait_until_s_ = moment.mission_s + std::get<Hold>(task_).duration_s;
  done_ = moment.mission_s >= *wait_until_s_;
  return done_ ? kNever : *wait_until_s_;
}

void TaskRunner::suspend() {
  wait_until_s_.reset();
  sensors_.cancel();
}

void TaskRunner::give_up() {
  suspend();
  done_ = true;
}

double TaskRunner::follow(const FollowRoute& route, const Moment& moment) {
  for (; waypoint_ < route.waypoints.size(); ++waypoint_) {
    const Waypoint& waypoint = route.waypoints[waypoint_];
    const auto progress = navigator_.steer(moment.position, waypoint.position, moment.mission_s);
    if (progress == Navigator::Progress::kNoWay) break;
    if (progress == Navigator::Progress::kUnderWay) return sample_under_way(moment);
    if (!waypoint.stop) continue;

    if (!wait_until_s_) wait_until_s_ = moment.mission_s + scenario_.mission.fleet().dwell_s();
    if (moment.mission_s < *wait_until_s_) return *wait_until_s_;
    if (!sensors_.measuring()) measure(moment, false);
    return kNever;
  }
  give_up();
  return kNever;
}

double TaskRunner::sample_under_way(const Moment& moment) {
  const pb::FleetSettings& fleet = scenario_.mission.fleet();
  if (!fleet.has_sample_every_m() || sensors_.measuring()) return kNever;
  const double left_m = measured_at_m_ + fleet.sample_every_m() - moment.travelled_m;
  if (left_m > 0.01 * fleet.sample_every_m()) return moment.mission_s + left_m / fleet.speed_mps();
  measure(moment, true);
  return kNever;
}

void TaskRunner::measure(const Moment& moment, bool under_way) {
  entry_.Clear();
  entry_.set_time_s(moment.mission_s);
  *entry_.mutable_position() = to_message(moment.position);
  entry_.mutable_sample()->set_revision(revision_);
  if (under_way) entry_.mutable_sample()->set_under_way(true);
  measured_at_m_ = moment.travelled_m;
  sensors_.begin({moment.sensed_position, moment.mission_s}, moment.now_s);
}

std::optional<pb::Entry> TaskRunner::measured(const std::vector<double>& values) {
  if (!entry_.sample().under_way()) {
    wait_until_s_.reset();
    ++waypoint_;
  }
  if (std::ranges::all_of(values, [](double value) { return std::isnan(value); })) return {};
  entry_.mutable_sample()->mutable_values()->Add(values.begin(), values.end());
  return entry_;
}

}  // namespace flotilla
