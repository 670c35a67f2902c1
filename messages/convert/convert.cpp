#include "messages/convert/convert.hpp"

namespace flotilla {

pb::Point to_message(Point point) {
  pb::Point message;
  message.set_x(point.x);
  message.set_y(point.y);
  return message;
}

Point from_message(const pb::Point& point) { return {point.x(), point.y()}; }

pb::Task to_message(const Task& task) {
  pb::Task message;
  if (const auto* route = std::get_if<FollowRoute>(&task)) {
    pb::Task::Route& waypoints = *message.mutable_route();
    for (const Waypoint& waypoint : route->waypoints) {
      pb::Task::Waypoint& added = *waypoints.add_waypoints();
      *added.mutable_position() = to_message(waypoint.position);
      added.set_stop(waypoint.stop);
    }
  } else if (const auto* hold = std::get_if<Hold>(&task)) {
    message.mutable_hold()->set_duration_s(hold->duration_s);
  } else if (const auto* level = std::get_if<TrackLevel>(&task)) {
    pb::Task::TrackLevel& track = *message.mutable_track_level();
    track.set_parameter(level->parameter);
    track.set_level(level->level);
    for (const auto& [name, value] : level->controller) (*track.mutable_controller())[name] = value;
    for (const std::string& boat : level->team) track.add_team(boat);
    track.set_team_id(level->team_id);
  } else if (const auto* custom = std::get_if<CustomTask>(&task)) {
    pb::Task::Custom& added = *message.mutable_custom();
    added.set_behaviour(custom->behaviour);
    added.mutable_options()->insert(custom->options.begin(), custom->options.end());
    for (const std::string& boat : custom->team) added.add_team(boat);
    added.set_team_id(custom->team_id);
  } else {
    message.mutable_retire();
  }
  return message;
}

Task from_message(const pb::Task& task) {
  if (task.has_route()) {
    FollowRoute route;
    for (const auto& waypoint : task.route().waypoints()) {
      route.waypoints.push_back({from_message(waypoint.position()), waypoint.stop()});
    }
    return route;
  }
  if (task.has_track_level()) {
    const auto& level = task.track_level();
    return TrackLevel{static_cast<int>(level.parameter()),
                      level.level(),
                      {level.controller().begin(), level.controller().end()},
                      {level.team().begin(), level.team().end()},
                      level.team_id()};
  }
  if (const auto& custom = task.custom(); task.has_custom()) {
    return CustomTask{custom.behaviour(),
                      {custom.options().begin(), custom.options().end()},
                      {custom.team().begin(), custom.team().end()},
                      custom.team_id()};
  }
  if (task.has_retire()) return Retire{};
  return Hold{task.hold().duration_s()};
}

Team team_of(const pb::Task& task) {
  const auto read = [](const auto& shared) {
    return Team{shared.team_id(), {shared.team().begin(), shared.team().end()}};
  };
  return task.has_custom() ? read(task.custom()) : read(task.track_level());
}

Choice from_message(const pb::Choice& choice) {
  return {choice.name(), {choice.options().begin(), choice.options().end()}};
}

}  // namespace flotilla
