#include "actors/boat/task_runner.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "messages/convert.hpp"

namespace flotilla {

TaskRunner::TaskRunner(std::string boat, const Scenario& scenario, Navigator& navigator,
                       SensorBank& sensors)
    : boat_(std::move(boat)), scenario_(scenario), navigator_(navigator), sensors_(sensors) {}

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
  member_.reset();
  read_at_ = goal_ = std::nullopt;
  trouble_.clear();
  if (const auto* level = std::get_if<TrackLevel>(&task_)) {
    Result<TeamMember> joined = TeamMember::join(*level, boat_, scenario_);
    if (joined) member_ = std::move(*joined);
    if (!joined) trouble_ = fmt::format("it cannot track: {:.200}", joined.error().message);
  }
  done_ = !task.has_route() && !task.has_hold() && !member_;
}

double TaskRunner::step(const Moment& moment) {
  if (const auto* route = std::get_if<FollowRoute>(&task_)) return follow(*route, moment);
  if (member_) return track(moment);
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
    if (waypoint.stop) return dwell_and_measure(moment);
  }
  give_up();
  return kNever;
}

double TaskRunner::track(const Moment& moment) {
  if (member_->has_read() && !take_step(moment)) return kNever;
  if (!goal_) goal_ = moment.position;
  const auto progress = navigator_.steer(moment.position, *goal_, moment.mission_s);
  if (progress == Navigator::Progress::kNoWay) give_up();
  return progress == Navigator::Progress::kArrived ? dwell_and_measure(moment) : kNever;
}

bool TaskRunner::take_step(const Moment& moment) {
  if (member_->is_over()) {
    give_up();
  } else if (const std::optional<Point> move = member_->advance()) {
    wait_until_s_.reset();
    goal_ = *read_at_ + *move;
    // The controller knows no chart, so the shoreline is kept here. A move of NaN fails too.
    if (length_m(*move) < kNever && scenario_.water().is_navigable(*goal_)) return true;
    give_up();
  } else if (!wait_until_s_) {
    // Long enough for a slower mate to arrive, and for its sensor or its link to be found dead.
    const Timing timing(scenario_.mission.link(), moment.time_scale);
    wait_until_s_ = moment.mission_s +
                    4 * member_->step_m() / scenario_.mission.fleet().speed_mps() +
                    (timing.sensor_timeout_s + timing.lease_s) * moment.time_scale;
  } else if (moment.mission_s > *wait_until_s_) {
    trouble_ = fmt::format("the readings of its mate {:.64} are stale", member_->awaited());
    give_up();
  }
  return false;
}

double TaskRunner::dwell_and_measure(const Moment& moment) {
  if (!wait_until_s_) wait_until_s_ = moment.mission_s + scenario_.mission.fleet().dwell_s();
  if (moment.mission_s < *wait_until_s_) return *wait_until_s_;
  if (!sensors_.measuring()) measure(moment, false);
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
  if (member_) {
    pb::Entry::Tracking& tracking = *entry_.mutable_sample()->mutable_tracking();
    member_->describe(tracking);
    if (moment.sensed_position != moment.position)
      *tracking.mutable_true_position() = to_message(moment.sensed_position);
  }
  team_place_ = moment.team_place;
  measured_at_m_ = moment.travelled_m;
  sensors_.begin({moment.sensed_position, moment.mission_s}, moment.now_s);
}

std::optional<pb::Entry> TaskRunner::measured(const std::vector<double>& values) {
  if (!entry_.sample().under_way()) {
    wait_until_s_.reset();
    ++waypoint_;
  }
  if (member_) {
    const double value = values[std::get<TrackLevel>(task_).parameter];
    const Point here = from_message(entry_.position());
    if (std::isnan(value)) give_up();
    if (!done_) member_->read(value, team_place_, here - read_at_.value_or(here));
    read_at_ = here;
  }
  if (std::ranges::all_of(values, [](double value) { return std::isnan(value); })) return {};
  entry_.mutable_sample()->mutable_values()->Add(values.begin(), values.end());
  return entry_;
}

}  // namespace flotilla
