#include "planners/behaviours/formation.hpp"

#include <algorithm>
#include <utility>

namespace flotilla {

Result<Formation> Formation::join(const TrackLevel& task, const BehaviourContext& context) {
  const std::string& boat = context.boat;
  TrackLevel own = task;
  if (own.team.empty()) own.team = {boat};
  if (std::ranges::count(own.team, boat) != 1) return invalid("its team must name it once");
  if (task.parameter >= context.parameters)
    return invalid("the mission has no parameter {}", task.parameter);
  const Options options =
      FLOTILLA_TRY(Options::check("controller", level::controller_options(), task.controller));
  const level::Settings settings =
      level::settings_from(options, task.level, context.workspace.area_m2());
  std::shared_ptr<const level::Networks> networks;
  if (context.load_networks && settings.uses_networks)
    networks = FLOTILLA_TRY(context.load_networks());
  const std::size_t index = std::ranges::find(own.team, boat) - own.team.begin();
  return Formation(std::move(own), index, options, settings, std::move(networks));
}

Formation::Formation(TrackLevel task, std::size_t own, const Options& options,
                     const level::Settings& settings,
                     std::shared_ptr<const level::Networks> networks)
    : task_(std::move(task)),
      own_(own),
      most_steps_(options.has("steps") ? options.integer("steps") : UINT64_MAX),
      settings_(settings),
      tracker_(settings, std::move(networks)),
      readings_(task_.team.size()) {}

void Formation::read(double value, Point place, Point moved) {
  readings_[own_][step_] = {step_, value, place, moved};
}

void Formation::receive(const std::string& mate, const TeamReadings& heard) {
  const std::size_t index = std::ranges::find(task_.team, mate) - task_.team.begin();
  if (heard.team_id != task_.team_id || index == own_ || index == task_.team.size()) return;
  for (const TeamReadings::Reading& reading : heard.readings) {
    if (reading.step == step_ || reading.step == step_ + 1)
      readings_[index].emplace(reading.step, reading);
  }
}

std::optional<Point> Formation::advance() {
  if (!std::ranges::all_of(readings_, [&](const ByStep& boat) { return boat.contains(step_); }))
    return {};
  Point sum;
  for (const ByStep& boat : readings_) sum = sum + boat.at(step_).place;
  const Point centre = sum * (1 / static_cast<double>(readings_.size()));
  std::vector<level::Reading> team;
  for (ByStep& boat : readings_) {
    const TeamReadings::Reading& reading = boat.at(step_);
    team.push_back({reading.value, reading.place - centre, reading.moved});
    boat.erase(boat.begin(), boat.find(step_));
  }
  ++step_;
  return tracker_.step(team)[own_];
}

bool Formation::is_over() const {
  return tracker_.is_lost() || (has_read() && step_ + 1 >= most_steps_);
}

const std::string& Formation::awaited() const {
  std::size_t boat = 0;
  while (boat + 1 < readings_.size() && readings_[boat].contains(step_)) ++boat;
  return task_.team[boat];
}

ContourTarget Formation::target() const {
  ContourTarget target{task_.team_id, task_.team.size(), step_, task_.parameter,
                       settings_.level_at(step_)};
  if (const auto state = tracker_.state()) target.uphill_rad = angle_rad(state->gradient);
  return target;
}

std::optional<TeamReadings> Formation::own_readings() const {
  if (task_.team.size() == 1) return {};
  TeamReadings shared{task_.team_id};
  for (const auto& [step, reading] : readings_[own_]) shared.readings.push_back(reading);
  return shared;
}

}  // namespace flotilla
