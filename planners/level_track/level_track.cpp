// Level-curve tracking (Zhang, Al-Abri, Wu and Zhang, 2020). The steering is done on board: this
// planner only finds a contour, gathers teams on it, and gathers them again when they stop.

#include <algorithm>
#include <set>
#include <utility>

#include "core/level/tracker.hpp"
#include "planners/level_track/start_points.hpp"
#include "planners/parts/delegate.hpp"
#include "planners/parts/routing.hpp"
#include "planners/registry.hpp"

namespace flotilla::level_track {
namespace {

/// How long a boat that waits for its team holds before it asks again.
constexpr double kWaitS = 60;

/// Makes one plan.
class TeamPlanning {
 public:
  TeamPlanning(const PlanRequest& request, const Options& options, Rng& rng)
      : request_(request),
        options_(options),
        rng_(rng),
        settings_(level::settings_from(options, *request.goal.threshold, request.water.area_m2())),
        start_points_(request, settings_),
        memory_(load(request.memory)) {
    for (const BoatView& boat : request.boats) {
      if (boat.measures(request.goal.focus) && !std::holds_alternative<Retire>(boat.task))
        available_[boat.name] = &boat;
    }
  }

  Result<Plan> plan() {
    for (Team& team : memory_.teams) review(team);
    std::erase_if(memory_.teams, [](const Team& team) { return team.boats.empty(); });
    for (const Team& team : memory_.teams) {
      for (const auto& member : team.boats) in_teams_.insert(member.first);
    }
    for (const auto& [name, boat] : available_) {
      if (boat->asking && !join_team(*boat)) form_team(*boat);
    }
    for (const auto& [name, boat] : available_) join_team(*boat);
    for (Team& team : memory_.teams) {
      if (!team.tracking) gather(team);
    }
    FLOTILLA_TRY(search());
    plan_.memory = save(memory_);
    return std::move(plan_);
  }

 private:
  /// Drops the boats that have gone. A team that has stopped gathers again, or else breaks up.
  void review(Team& team) {
    const std::size_t gone = std::erase_if(
        team.boats, [&](const auto& member) { return !available_.contains(member.first); });
    const bool stopped = gone > 0 || std::ranges::any_of(team.boats, [&](const auto& member) {
                           const BoatView& boat = *available_.at(member.first);
                           return boat.asking || !std::holds_alternative<TrackLevel>(boat.task);
                         });
    if (team.tracking && stopped && !team.boats.empty() && !regroup(team)) {
      memory_.failed_starts.push_back(team.rendezvous);
      team.boats.clear();
    }
    if (team.tracking) return;
    std::erase_if(team.boats, [&](const auto& member) {
      const BoatView& boat = *available_.at(member.first);
      return boat.asking && !start_points_.can_afford(boat, team.rendezvous);
    });
  }

  /// Sets where the team carries on. False if it has found no contour that is worth following.
  bool regroup(Team& team) const {
    constexpr std::size_t kOpening = level::Tracker::kOpeningSteps;
    constexpr std::size_t kShortestContour = 10;
    const auto& [name, stops_before] = *team.boats.begin();
    const BoatView& first = *available_.at(name);
    const std::size_t made = first.stops_made - std::min(first.stops_made, stops_before);
    team.tracking = false;
    const Point here = centre_of(team);
    if (start_points_.has_clearance(here)) {
      const bool lost =
          made >= level::Tracker::kLostAfterSteps && !start_points_.was_on_contour(team);
      if (!lost) team.rendezvous = here;
      return !lost;
    }
    // The contour runs ashore. The team backs off and follows it the other way, unless it has now
    // seen both ends and there is a new stretch to go to.
    const std::optional<Point> clear_stop = start_points_.last_clear_stop(first, made);
    if (!clear_stop || made < kOpening + kShortestContour || !start_points_.was_on_contour(team))
      return false;
    team.rendezvous = team.reversed
                          ? start_points_.start_for(first, memory_, true).value_or(*clear_stop)
                          : *clear_stop;
    team.reversed = !team.reversed;
    return true;
  }

  [[nodiscard]] Point centre_of(const Team& team) const {
    Point sum;
    for (const auto& member : team.boats) sum = sum + available_.at(member.first)->position;
    return sum * (1 / static_cast<double>(team.boats.size()));
  }

  /// Puts the boat in a team that has a place free. One that is under way stops and waits for it.
  bool join_team(const BoatView& boat) {
    if (in_teams_.contains(boat.name)) return true;
    for (Team& team : memory_.teams) {
      if (std::ssize(team.boats) >= options_.integer("team")) continue;
      const Point rendezvous = team.tracking ? centre_of(team) : team.rendezvous;
      if (!start_points_.has_clearance(rendezvous) || !start_points_.can_afford(boat, rendezvous))
        continue;
      team.rendezvous = rendezvous;
      team.tracking = false;
      team.boats[boat.name] = 0;
      return in_teams_.insert(boat.name).second;
    }
    return false;
  }

  void form_team(const BoatView& boat) {
    const std::optional<Point> start = start_points_.start_for(boat, memory_, false);
    if (!start) return;
    memory_.teams.push_back({.rendezvous = *start, .boats = {{boat.name, 0}}});
    in_teams_.insert(boat.name);
  }

  void gather(Team& team) {
    // A boat within a step of the formation has arrived. The step must be long enough that the
    // session does not take a route of that length for a repeated stop.
    constexpr double kShortestStepsInSpacing = 50;
    const double near_m =
        settings_.radius_m +
        std::max(settings_.step_m, request_.goal.stop_spacing_m / kShortestStepsInSpacing);
    std::vector<const BoatView*> there;
    std::size_t index = 0;
    for (const auto& member : team.boats) {
      const BoatView& boat = *available_.at(member.first);
      const Point slot = team.rendezvous + settings_.slot(index++, team.boats.size());
      const auto* route = std::get_if<FollowRoute>(&boat.task);
      const bool sent = route != nullptr && !route->waypoints.empty() &&
                        distance_m(route->waypoints.back().position, slot) < 1;
      if (sent ? boat.asking : distance_m(boat.position, team.rendezvous) < near_m) {
        there.push_back(&boat);
      } else if (!sent) {
        assign(boat, even_stops_along(way_towards(request_.water, boat.position, slot),
                                      request_.goal.stop_spacing_m));
      }
    }
    if (there.size() == team.boats.size()) return start_tracking(team);
    for (const BoatView* boat : there) {
      if (boat->asking || !std::holds_alternative<Hold>(boat->task)) assign(*boat, Hold{kWaitS});
    }
  }

  void start_tracking(Team& team) {
    TrackLevel task{static_cast<int>(request_.goal.focus), settings_.level};
    task.team_id = rng_();
    for (const OptionSpec& spec : level::controller_options()) {
      if (options_.has(spec.name)) task.controller[spec.name] = options_.text(spec.name);
    }
    task.controller["uphill"] = settings_.uphill_on_left != team.reversed ? "left" : "right";
    if (request_.stops_left) {
      team.steps = share_of_stops();
      if (team.steps < 1) return retire(team);
      if (options_.has("steps")) team.steps = std::min(team.steps, options_.integer("steps"));
      task.controller["steps"] = std::to_string(team.steps);
    }
    for (auto& [name, stops_before] : team.boats) {
      task.team.push_back(name);
      stops_before = available_.at(name)->stops_made;
    }
    team.tracking = true;
    for (const std::string& name : task.team) assign(*available_.at(name), task);
  }

  void retire(const Team& team) {
    for (const auto& member : team.boats) assign(*available_.at(member.first), Retire{});
  }

  /// Of the mission's stops that no team under way may still make, those of each other boat.
  [[nodiscard]] int share_of_stops() const {
    std::ptrdiff_t stops = *request_.stops_left;
    std::ptrdiff_t boats = std::ssize(request_.boats);
    // A boat that has yet to hear that its team has stopped may take one more reading.
    stops -= std::ranges::count_if(request_.boats, [](const BoatView& boat) {
      return !boat.asking && std::holds_alternative<TrackLevel>(boat.task);
    });
    for (const Team& team : memory_.teams) {
      if (!team.tracking) continue;
      boats -= std::ssize(team.boats);
      for (const auto& [name, stops_before] : team.boats)
        stops -= team.steps -
                 static_cast<std::ptrdiff_t>(available_.at(name)->stops_made - stops_before);
    }
    return static_cast<int>(stops / boats);
  }

  /// The boats that are in no team look for contours as `isolines` does.
  Result<> search() {
    std::vector<BoatView> boats;
    std::vector<const BoatView*> originals;
    for (const BoatView& boat : request_.boats) {
      if (in_teams_.contains(boat.name) || std::holds_alternative<Retire>(boat.task)) continue;
      originals.push_back(&boat);
      boats.push_back(boat);
      boats.back().asking = boat.asking || std::holds_alternative<TrackLevel>(boat.task);
    }
    if (std::ranges::none_of(boats, &BoatView::asking)) return {};
    const PlanRequest seeking{request_.water,   request_.goal,       boats,
                              request_.samples, request_.models,     memory_.search,
                              request_.time_s,  request_.stops_left, request_.extremes};
    const bool all_above = request_.extremes[request_.goal.focus].lowest > settings_.level;
    const Choice search{planner_for(PlannerRole::kContourSearch).name,
                        {{"side", all_above ? "below" : "above"}}};
    Plan found = FLOTILLA_TRY(delegate(search, seeking, rng_));
    memory_.search = std::move(found.memory);
    for (const Assignment& one : found.assignments) assign(*originals[one.boat], one.task);
    return {};
  }

  template <class Kind>
  void assign(const BoatView& boat, const Kind& task) {
    plan_.assignments.emplace_back().boat = &boat - request_.boats.data();
    plan_.assignments.back().task = task;
  }

  const PlanRequest& request_;
  const Options& options_;
  Rng& rng_;
  level::Settings settings_;
  StartPoints start_points_;
  Memory memory_;
  std::map<std::string, const BoatView*> available_;  ///< At work, with the right sensor.
  std::set<std::string> in_teams_;
  Plan plan_;
};

class LevelTrack final : public Planner {
 public:
  explicit LevelTrack(Options options) : options_(std::move(options)) {}

  Result<Plan> plan(const PlanRequest& request, Rng& rng) const override {
    if (!request.goal.threshold) return invalid("it has no threshold to follow");
    return TeamPlanning(request, options_, rng).plan();
  }

 private:
  Options options_;
};

std::vector<OptionSpec> options() {
  std::vector<OptionSpec> specs = level::controller_options();
  specs.insert(specs.begin(),
               {"team", OptionSpec::Type::kInteger, "4", "The most boats in one formation", 1, 16});
  return specs;
}

Result<> check(const Options& options, const MissionFacts& mission) {
  if (!mission.goal.threshold)
    return invalid("level-track follows the contour at the threshold; give --threshold");
  if (level::needs_networks(options) && !mission.has_networks)
    return invalid("planner.filter is 'lstm'; set `networks` to a file from `flotilla train`");
  if (!mission.knows_relative_positions && options.integer("team") > 1)
    return invalid("with no GPS a real boat cannot tell where its mates are; set planner.team = 1");
  return {};
}

const PlannerRegistry::Add kAdded({
    .name = "level-track",
    .summary = "Follows the contour at the threshold, steered on board by readings alone",
    .options = options(),
    .make = make_planner_from<LevelTrack>,
    .check = check,
    .outputs = [](const Options& /*options*/) { return PlannerOutputs{.followed_contour = true}; },
    .role = PlannerRole::kLevelTracker,
});

}  // namespace
}  // namespace flotilla::level_track
