#include "actors/coordinator/planning/retasker.hpp"

#include <algorithm>
#include <cmath>

#include "actors/coordinator/planning/planner_check.hpp"
#include "actors/coordinator/planning/planning_setup.hpp"
#include "messages/convert/convert.hpp"
#include "messages/convert/zones.hpp"
#include "messages/mission/fleet_boats.hpp"
#include "messages/mission/planner_command.hpp"
#include "messages/wire/validate.hpp"
#include "planners/registry.hpp"

namespace flotilla {
namespace {

/// Removes the zone of that name. Returns whether there was one.
bool remove_zone(const std::string& name, pb::Zones& zones) {
  const auto found = std::ranges::find(zones.zones(), name, &pb::Zones::Zone::name);
  if (found == zones.zones().end()) return false;
  zones.mutable_zones()->erase(found);
  return true;
}

}  // namespace

Retasker::Retasker(const Scenario& scenario, MissionRecord& record, Roster& roster)
    : scenario_(scenario),
      record_(record),
      roster_(roster),
      started_s_(record.clock().anchor_s),
      is_resumed_(record.state().time_s() > 0) {
  const pb::MissionState& state = record_.state();
  // The zones built when they were stored, so they build now.
  if (state.has_zones() || state.has_planner())
    publish(area_with(scenario_, state.zones()).value());
}

void Retasker::publish(std::shared_ptr<const SurveyArea> area) {
  current_ = std::make_shared<Retasking>(
      Retasking{std::move(area), from_message(planner()), priority_areas(record_.state().zones())});
}

Result<std::string> Retasker::apply(const pb::Change& change, double now_s, const std::string& by) {
  if (change.has_file()) return invalid("the coordinator reads no files; give the zone's corners");
  const bool is_for_safety =
      change.kind() == pb::Change::KEEP_OUT || change.kind() == pb::Change::LIFT;
  if (record_.is_ending() && !is_for_safety) return invalid("the mission is already finishing");
  switch (change.kind()) {
    case pb::Change::GOTO:
      return send(*FLOTILLA_TRY(roster_.lookup(change.boat())), change.place(), now_s, by);
    case pb::Change::HOLD:
      return hold(*FLOTILLA_TRY(roster_.lookup(change.boat())), now_s, by);
    case pb::Change::RESUME: {
      const Member& member = *FLOTILLA_TRY(roster_.lookup(change.boat()));
      if (member.record.directive() != pb::Member::HELD)
        return invalid("'{}' is not held", member.name());
      roster_.set_directive(member, member.record.under_hold(), now_s, by);
      return "";
    }
    case pb::Change::LIFT:
      return lift(change.name(), now_s, by);
    case pb::Change::PLANNER:
      return change_planner(change.planner(), now_s, by);
    default:
      return mark(change, now_s, by);
  }
}

void Retasker::apply_scheduled(double now_s) {
  constexpr double kWaitForBoatS = 120;
  constexpr double kHeartbeatsToCatchUp = 3;
  const double time_s = record_.clock().at(now_s);
  // After a restart the boats may know of zones that the store does not, and those come first.
  if (is_resumed_ && now_s < started_s_ + kHeartbeatsToCatchUp * roster_.timing().heartbeat_s)
    return;
  for (int next = static_cast<int>(record_.state().changes_done());
       next < scenario_.mission.changes_size(); ++next) {
    const pb::Change& change = scenario_.mission.changes(next);
    const bool lacks_boat = change.has_boat() && roster_.find(change.boat()) == nullptr;
    if (time_s < change.at_s() + (lacks_boat ? kWaitForBoatS : 0)) return;
    record_.change_state().set_changes_done(next + 1);
    if (const auto applied = apply(change, now_s, "as scheduled"); !applied) {
      record_.log(pb::Event::CHANGE_REFUSED, now_s,
                  fmt::format("{} at {:g} s: {}", spelled(pb::Change::Kind_Name(change.kind())),
                              change.at_s(), applied.error().message));
    }
  }
}

Result<std::string> Retasker::send(const Member& member, const pb::Place& place, double now_s,
                                   const std::string& by) {
  if (member.is_called_in() || member.is_recalled())
    return invalid("'{}' is called in; resume it first", member.name());
  if (member.report().exhausted()) return invalid("'{}' is at its reserve", member.name());
  const Workspace& water = area().workspace_of(member.name());
  const Point given = FLOTILLA_TRY(locate(place, water));
  const Point goal = water.nearest_navigable(given, water.part_of(given));
  const Point home = from_message(member.report().home());
  const double needed_m =
      water.route_length_m(
          water.nearest_navigable(from_message(member.report().position()), water.part_of(home)),
          goal) +
      (scenario_.mission.fleet().must_return() ? water.route_length_m(goal, home) : 0);
  if (!std::isfinite(needed_m)) return invalid("no water joins '{}' to that place", member.name());
  if (needed_m > member.report().range_left_m()) {
    return invalid("'{}' would need {:.0f} m of range, and has {:.0f} m", member.name(), needed_m,
                   member.report().range_left_m());
  }
  roster_.set_directive(member, pb::Member::NONE, now_s, by);
  roster_.set_errand(member, goal);
  roster_.revoke_task(member);
  roster_.log(member, pb::Event::SENT, now_s,
              fmt::format("to {}, {}", place_text(water.origin(), goal), by));
  if (member.fit_for_work()) roster_.assign(member, errand_task(member));
  if (member.fit_for_work() && record_.state().stage() == pb::RUNNING) return "";
  return fmt::format("'{}' goes there once it {}.", member.name(),
                     member.fit_for_work() ? "is no longer held" : "can work again");
}

Result<std::string> Retasker::hold(const Member& member, double now_s, const std::string& by) {
  if (member.record.directive() == pb::Member::DROPPED)
    return invalid("'{}' is dropped; resume it first", member.name());
  if (member.report().exhausted())
    return invalid("'{}' is at its reserve, and must go home", member.name());
  roster_.set_directive(member, pb::Member::HELD, now_s, by);
  return "";
}

Result<std::string> Retasker::mark(const pb::Change& change, double now_s, const std::string& by) {
  pb::Zones zones = record_.state().zones();
  remove_zone(change.name(), zones);
  *zones.add_zones() = FLOTILLA_TRY(zone_of(change, scenario_.water()));
  FLOTILLA_TRY(set_zones(std::move(zones), now_s));
  const bool keeps_out = change.kind() == pb::Change::KEEP_OUT;
  record_.log(pb::Event::ZONE, now_s,
              fmt::format("{} '{}' added {}", keeps_out ? "keep-out zone" : "priority area",
                          change.name(), by));
  if (keeps_out) return "Stored. `status` shows the boats that have yet to hear of it.";
  const PlannerEntry& entry = FLOTILLA_TRY(look_up_planner(from_message(planner()))).entry;
  if (entry.heeds_priority_areas) return "";
  return fmt::format("Stored, but the planner '{}' takes no account of priority areas.",
                     entry.name);
}

Result<std::string> Retasker::lift(const std::string& name, double now_s, const std::string& by) {
  pb::Zones zones = record_.state().zones();
  if (!remove_zone(name, zones)) {
    std::vector<std::string> names;
    for (const pb::Zones::Zone& zone : zones.zones()) names.push_back(zone.name());
    return unknown_name("zone", name, names);
  }
  FLOTILLA_TRY(set_zones(std::move(zones), now_s));
  record_.log(pb::Event::ZONE, now_s, fmt::format("'{}' lifted {}", name, by));
  return "";
}

Result<> Retasker::set_zones(pb::Zones zones, double now_s, bool is_new) {
  FLOTILLA_TRY(validate(zones));
  int vertices = 0;
  for (const pb::Zones::Zone& zone : zones.zones()) vertices += zone.ring_size();
  if (vertices > kMaxZoneVertices)
    return invalid("the zones would have {} corners; the limit is {}", vertices, kMaxZoneVertices);
  std::shared_ptr<const SurveyArea> built = current_ ? current_->area : scenario_.geography.area;
  if (keep_out_only(zones).SerializeAsString() !=
      keep_out_only(record_.state().zones()).SerializeAsString()) {
    // By the time, so that a store which has gone back gives no version a second meaning.
    zones.set_version(
        std::max(zones.version(), static_cast<std::uint64_t>(record_.clock().at(now_s))) + 1);
    built = FLOTILLA_TRY(area_with(scenario_, zones));
    if (is_new) FLOTILLA_TRY(check_ways_home(*built));
  }
  *record_.change_state().mutable_zones() = std::move(zones);
  publish(std::move(built));
  return {};
}

Result<> Retasker::check_ways_home(const SurveyArea& closed) const {
  constexpr double kReserveShareForZones = 0.5;
  const pb::FleetSettings& fleet = scenario_.mission.fleet();
  for (const auto& [name, member] : roster_.members()) {
    if (member.record.presence() == pb::Member::RELEASED) continue;
    const Workspace& before = area().workspace_of(name);
    const Workspace& after = closed.workspace_of(name);
    const Point home = from_message(member.report().home());
    const Point position = from_message(member.report().position());
    if (after.clearance_m(home) < std::min(before.clearance_m(home), before.margin_m()))
      return invalid("it would cover the home of '{}'", name);
    if (after.clearance_m(position) > 0 && after.part_of(position) != after.part_of(home) &&
        before.part_of(position) == before.part_of(home))
      return invalid("it would cut '{}' off from its home; recall that boat first", name);
    if (member.report().ashore() || !fleet.must_return() || !member.present()) continue;
    const double reserve_m =
        fleet.reserve() *
        with_fleet_defaults(boat_settings(scenario_.mission, name), fleet).range_m();
    const Point exit = after.nearest_navigable(position, after.part_of(home));
    const double way_m = distance_m(position, exit) + after.route_length_m(exit, home);
    // The report leaves out the reserve, of which a zone may take a share.
    if (way_m > member.report().range_left_m() + kReserveShareForZones * reserve_m &&
        way_m > before.route_length_m(position, home) + kReserveShareForZones * reserve_m)
      return invalid("it would put the home of '{}' beyond its range; recall that boat first",
                     name);
  }
  return {};
}

void Retasker::adopt(const Member& member, const pb::Zones& keep_out, double now_s) {
  constexpr std::uint64_t kMaxVersionJump = 1'000'000'000'000;
  pb::Zones zones = record_.state().zones();
  if (keep_out.version() <= zones.version() || keep_out.version() > kMaxVersionJump) return;
  const int known = zones.zones_size();
  for (const pb::Zones::Zone& zone : keep_out.zones()) {
    if (!zone.has_weight() &&
        std::ranges::count(zones.zones(), zone.name(), &pb::Zones::Zone::name) == 0)
      *zones.add_zones() = zone;
  }
  // Whatever comes of it, this boat is then sent the coordinator's zones.
  zones.set_version(keep_out.version() + 1);
  record_.change_state().mutable_zones()->set_version(zones.version());
  if (zones.zones_size() == known) return;
  // They were checked when they were made, and the store's places of boats may be old.
  if (const Result<> set = set_zones(std::move(zones), now_s, false); !set) {
    return record_.log(pb::Event::CHANGE_REFUSED, now_s,
                       fmt::format("the keep-out zones that '{}' knows of are lifted: {}",
                                   member.name(), set.error().message));
  }
  record_.log(pb::Event::ZONE, now_s,
              fmt::format("keep-out zones were recovered from '{}'", member.name()));
}

Result<std::string> Retasker::change_planner(const pb::Choice& planner, double now_s,
                                             const std::string& by) {
  FLOTILLA_TRY(check_new_planner(planner, scenario_));
  *record_.change_state().mutable_planner() = planner;
  record_.set_planner_memory("");
  publish(current_ ? current_->area : scenario_.geography.area);
  for (const auto& [name, member] : roster_.members()) {
    if (member.has_work() && !member.record.has_errand()) roster_.revoke_task(member);
  }
  record_.log(pb::Event::PLANNER_CHANGED, now_s,
              fmt::format("changed to {} {}", planner.name(), by));
  return "";
}

pb::Task errand_task(const Member& member) {
  return to_message(FollowRoute{{{from_message(member.record.errand())}}});
}

Result<> check_new_planner(const pb::Choice& planner, Scenario scenario) {
  *scenario.mission.mutable_planner() = planner;
  if (has_planner_command(scenario.mission))
    return invalid("a planner's command is taken only when the mission starts");
  FLOTILLA_TRY(check_planner(scenario));
  FLOTILLA_TRY(PlanningSession::open(planning_setup(scenario)));
  return {};
}

}  // namespace flotilla
