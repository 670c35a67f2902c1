#include "actors/boat/team_member.hpp"

#include <algorithm>
#include <utility>

#include "messages/convert.hpp"
#include "messages/networks_file.hpp"

namespace flotilla {

Result<TeamMember> TeamMember::join(const TrackLevel& task, const std::string& boat,
                                    const Scenario& scenario) {
  TrackLevel own = task;
  if (own.team.empty()) own.team = {boat};
  if (std::ranges::count(own.team, boat) != 1) return invalid("its team must name it once");
  if (task.parameter >= scenario.mission.parameters_size())
    return invalid("the mission has no parameter {}", task.parameter);
  const Options options =
      FLOTILLA_TRY(Options::check("controller", level::controller_options(), task.controller));
  const level::Settings settings =
      level::settings_from(options, task.level, scenario.water().area_m2());
  std::shared_ptr<const level::Networks> networks;
  if (scenario.networks && settings.uses_networks)
    networks = std::make_shared<level::Networks>(FLOTILLA_TRY(parse_networks(*scenario.networks)));
  const std::size_t index = std::ranges::find(own.team, boat) - own.team.begin();
  return TeamMember(std::move(own), index, options, settings, std::move(networks));
}

TeamMember::TeamMember(TrackLevel task, std::size_t own, const Options& options,
                       const level::Settings& settings,
                       std::shared_ptr<const level::Networks> networks)
    : task_(std::move(task)),
      own_(own),
      most_steps_(options.has("steps") ? options.integer("steps") : UINT64_MAX),
      settings_(settings),
      tracker_(settings, std::move(networks)),
      readings_(task_.team.size()) {}

void TeamMember::read(double value, Point place, Point moved) {
  pb::TeamReadings::Reading& reading = readings_[own_][step_];
  reading.set_step(step_);
  reading.set_value(value);
  *reading.mutable_place() = to_message(place);
  *reading.mutable_moved() = to_message(moved);
}

void TeamMember::hear(const std::string& mate, const pb::TeamReadings& heard) {
  const std::size_t index = std::ranges::find(task_.team, mate) - task_.team.begin();
  if (heard.team_id() != task_.team_id || index == own_ || index == task_.team.size()) return;
  for (const pb::TeamReadings::Reading& reading : heard.readings()) {
    if (reading.step() == step_ || reading.step() == step_ + 1)
      readings_[index].emplace(reading.step(), reading);
  }
}

std::optional<Point> TeamMember::advance() {
  if (!std::ranges::all_of(readings_, [&](const ByStep& boat) { return boat.contains(step_); }))
    return {};
  Point sum;
  for (const ByStep& boat : readings_) sum = sum + from_message(boat.at(step_).place());
  const Point centre = sum * (1 / static_cast<double>(readings_.size()));
  std::vector<level::Reading> team;
  for (ByStep& boat : readings_) {
    const pb::TeamReadings::Reading& reading = boat.at(step_);
    team.push_back(
        {reading.value(), from_message(reading.place()) - centre, from_message(reading.moved())});
    boat.erase(boat.begin(), boat.find(step_));
  }
  ++step_;
  return tracker_.step(team)[own_];
}

bool TeamMember::is_over() const {
  return tracker_.is_lost() || (has_read() && step_ + 1 >= most_steps_);
}

const std::string& TeamMember::awaited() const {
  std::size_t boat = 0;
  while (boat + 1 < readings_.size() && readings_[boat].contains(step_)) ++boat;
  return task_.team[boat];
}

void TeamMember::describe(pb::Entry::Tracking& tracking) const {
  tracking.set_team_id(task_.team_id);
  tracking.set_boats(task_.team.size());
  tracking.set_step(step_);
  tracking.set_parameter(task_.parameter);
  tracking.set_level(settings_.level_at(step_));
  if (const auto state = tracker_.state()) tracking.set_uphill_rad(angle_rad(state->gradient));
}

void TeamMember::describe(pb::Heartbeat& heartbeat) const {
  if (task_.team.size() == 1) return;
  pb::TeamReadings& shared = *heartbeat.mutable_team_readings();
  shared.set_team_id(task_.team_id);
  for (const auto& [step, reading] : readings_[own_]) *shared.add_readings() = reading;
}

}  // namespace flotilla
