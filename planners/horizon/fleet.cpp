#include "planners/horizon/fleet.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "planners/horizon/budget.hpp"

namespace flotilla::horizon {
namespace {

/// A boat that joins or leaves changes the regions of so many others.
constexpr std::size_t kNeighbours = 6;
/// Once this share of the fleet has changed, the whole partition is drawn again.
constexpr double kMaxChangedShare = 0.25;
/// A boat that leaves with fewer stops to make is no loss.
constexpr double kMinStopsLost = 3;
/// Range that has risen by this factor is a new battery, and the boat starts again.
constexpr double kNewBattery = 1.5;
/// Of the mean: surveyed water still counts for so much in a partition, so that it is not all
/// given to one boat.
constexpr double kMinDemand = 0.02;
/// Far water weighs more in a partition, as one over the share of range that is left for work
/// there, between these bounds.
constexpr double kMinWorkingShare = 0.2;
constexpr double kAmpleWorkingShare = 0.5;
/// A boat gets at most this many times its share by range of the stops.
constexpr double kMaxStopsOverShare = 3;
/// In spacings between readings. With legs this short, range decides where boats go, and stops stay
/// shared by range. With legs one spacing longer they follow the demand alone.
constexpr double kTightLeg = 0.5;

}  // namespace

void Fleet::enrol(const PlanRequest& request, std::span<const std::size_t> boats,
                  std::optional<double> stops_per_m) {
  const Ids before = present();
  for (Member& member : members_) member.boat.reset();
  for (const std::size_t index : boats) {
    const BoatView& boat = request.boats[index];
    const double range_m = planned_range_m(boat);
    auto [found, joined] = ids_.try_emplace(boat.name, members_.size());
    if (!joined &&
        range_m > kNewBattery * members_[found->second].range_m + request.goal.stop_spacing_m) {
      found->second = members_.size();
      joined = true;
    }
    if (joined) {
      changed_.push_back(members_.size());
      members_.push_back(
          {.name = boat.name,
           .stops = stops_per_m ? *stops_per_m * range_m : default_stops(request.goal, boat)});
    }
    Member& member = members_[found->second];
    member.boat = index;
    member.range_m = range_m;
    member.stops = std::min(member.stops, max_stops(request.goal, range_m));
  }
  for (const std::size_t id : before) {
    if (members_[id].boat) continue;
    if (members_[id].stops >= kMinStopsLost) changed_.push_back(id);
    retire(id);
  }
  if (!stops_per_m || stops() > 0) return;
  for (Member& member : members_) member.stops = *stops_per_m * member.range_m;
}

void Fleet::retire(std::size_t id) {
  Member& member = members_[id];
  if (const auto found = ids_.find(member.name); found != ids_.end() && found->second == id) {
    ids_.erase(found);
  }
  member = {.region = std::move(member.region)};
}

Fleet::Ids Fleet::present() const {
  Ids ids;
  for (std::size_t id = 0; id < members_.size(); ++id) {
    if (members_[id].boat) ids.push_back(id);
  }
  return ids;
}

double Fleet::stops() const {
  double total = 0;
  for (const Member& member : members_) total += member.stops;
  return total;
}

void Fleet::scale_stops(const MissionGoal& goal, double factor) {
  for (Member& member : members_) {
    member.stops = std::min(factor * member.stops, max_stops(goal, member.range_m));
  }
}

double Fleet::planned_waypoints() const {
  const auto most = static_cast<double>(max_waypoints(stops_per_waypoint_));
  double total = 0;
  for (const Member& member : members_)
    total += std::min(std::min(member.stops, member.pass_stops) / stops_per_waypoint_, most);
  return total;
}

bool Fleet::update(const PlanRequest& request) {
  const Ids changed = std::exchange(changed_, {});
  changes_ += changed.size();
  const bool has_changed_much =
      !changed.empty() &&
      (partitioned_ <= kNeighbours ||
       static_cast<double>(changes_) > kMaxChangedShare * static_cast<double>(partitioned_));
  if (has_changed_much || stops() < stops_after_pass_) {
    partition_afresh(request);
    return true;
  }
  for (const std::size_t id : changed) repartition_near(request, id);
  if (!survey_.is_outdated(request)) {
    survey_.update(request);
    return !changed.empty();
  }
  survey_.revise(request, planned_waypoints());
  assess_demand(request);
  if (pass_share_ < 1) return !changed.empty();
  follow_routes(request);
  share_stops(request.goal);
  index_all();
  return true;
}

Claim Fleet::claim_of(const PlanRequest& request, std::size_t id) const {
  const BoatView& boat = request.boats[*members_[id].boat];
  return {boat.position, request.goal.must_return ? std::optional(boat.home) : std::nullopt,
          members_[id].range_m};
}

void Fleet::assess_demand(const PlanRequest& request) {
  std::vector<Visit> pending;
  for (const Member& member : members_) {
    // On average a boat is half way through its order, and the rest has arrived as samples.
    if (!member.boat || request.boats[*member.boat].asking) continue;
    const auto rest = std::span(member.current).subspan(member.current.size() / 2);
    pending.insert(pending.end(), rest.begin(), rest.end());
  }
  const double count = (stops() - stops_after_pass_) / stops_per_waypoint_;
  demand_ = survey_.demand(request, count, pending);
  const double least = kMinDemand * std::max(count, 1.0) / static_cast<double>(demand_.size());
  std::vector<Claim> claims;
  for (const std::size_t id : present()) claims.push_back(claim_of(request, id));
  const std::vector<double> working = working_shares(survey_.cells(), claims);
  workload_.resize(demand_.size());
  for (std::size_t cell = 0; cell < demand_.size(); ++cell) {
    demand_[cell] = least + (working[cell] > 0 ? demand_[cell] : 0);
    workload_[cell] =
        demand_[cell] / std::clamp(working[cell], kMinWorkingShare, kAmpleWorkingShare);
  }
}

void Fleet::partition_afresh(const PlanRequest& request) {
  std::erase_if(members_, [](const Member& member) { return !member.boat; });
  const Ids all = present();
  Totals totals{.boats = static_cast<double>(all.size()),
                .readings = static_cast<double>(request.samples.size())};
  for (const std::size_t id : all) {
    const Member& member = members_[id];
    ids_[member.name] = id;
    totals.range_m += member.range_m;
    totals.stops += member.stops;
  }
  survey_.lay_cells(request.water, request.boats[*members_.front().boat].position,
                    totals.readings + totals.stops);
  totals.area_m2 = survey_.cells().area_m2();
  stops_per_waypoint_ = horizon::stops_per_waypoint(request.goal, totals);
  mean_leg_m_ = totals.range_m * stops_per_waypoint_ / std::max(totals.stops, 1.0);
  for (Member& member : members_) member.pass_stops = HUGE_VAL;
  mean_waypoints_ = std::max(mean_waypoints_, planned_waypoints() / totals.boats);
  pass_share_ = pass_share(totals, stops_per_waypoint_);
  stops_after_pass_ = pass_share_ < 1 ? totals.stops * (1 - pass_share_) : 0;
  for (Member& member : members_) member.pass_stops = pass_share_ * member.stops;
  survey_.revise(request, planned_waypoints());
  assess_demand(request);

  CellList cells(survey_.cells().size());
  std::iota(cells.begin(), cells.end(), 0);
  by_cell_.assign(cells.size(), {});
  divide(request, all, std::move(cells));
  partitioned_ = all.size();
  changes_ = 0;
}

Fleet::Ids Fleet::nearest_members(const PlanRequest& request, Point place) const {
  std::vector<std::pair<double, std::size_t>> near;
  for (const std::size_t id : present()) {
    if (members_[id].region.empty()) continue;
    near.emplace_back(distance_m(request.boats[*members_[id].boat].position, place), id);
  }
  const std::size_t count = std::min(near.size(), kNeighbours);
  std::ranges::partial_sort(near, near.begin() + static_cast<std::ptrdiff_t>(count));
  Ids ids;
  for (std::size_t i = 0; i < count; ++i) ids.push_back(near[i].second);
  return ids;
}

void Fleet::repartition_near(const PlanRequest& request, std::size_t changed) {
  Member& member = members_[changed];
  if (!member.boat && member.region.empty()) return;
  const Point place = member.boat ? request.boats[*member.boat].position
                                  : survey_.cells().centre(member.region[member.region.size() / 2]);
  Ids ids = nearest_members(request, place);
  CellList cells = std::exchange(member.region, {});
  for (const std::size_t id : ids) {
    cells.insert(cells.end(), members_[id].region.begin(), members_[id].region.end());
  }
  if (member.boat) ids.push_back(changed);
  divide(request, ids, std::move(cells));
}

/// The members pool their stops and the cells, and share both by range.
void Fleet::divide(const PlanRequest& request, const Ids& ids, CellList cells) {
  double stops = 0;
  for (const std::size_t id : ids) stops += members_[id].stops;
  // With fewer stops than boats, those that go are spread through the fleet.
  const double share_going = std::min(1.0, std::round(stops) / static_cast<double>(ids.size()));
  Ids going;
  std::vector<Claim> claims;
  double going_m = 0;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    Member& member = members_[ids[i]];
    member = {member.name, member.boat, member.range_m, 0, {}, std::move(member.current)};
    if (share_going * static_cast<double>(i + 1) < static_cast<double>(going.size()) + 0.5)
      continue;
    going.push_back(ids[i]);
    claims.push_back(claim_of(request, ids[i]));
    going_m += member.range_m;
  }
  std::vector<CellList> regions =
      divide_by_range(request.water, survey_.cells(), std::move(cells), workload_, claims);
  for (std::size_t i = 0; i < going.size(); ++i) {
    Member& member = members_[going[i]];
    member.stops = stops * member.range_m / going_m;
    if (pass_share_ < 1) member.pass_stops = pass_share_ * member.stops;
    member.region = std::move(regions[i]);
    for (const std::size_t cell : member.region) by_cell_[cell].push_back(going[i]);
    index_visits(going[i]);
  }
}

/// Each cell goes to the boat whose route passes nearest. A boat with no route yet keeps its cells.
void Fleet::follow_routes(const PlanRequest& request) {
  Path seeds;
  Ids seed_owners;
  CellList cells;
  for (std::size_t id = 0; id < members_.size(); ++id) {
    Member& member = members_[id];
    if (member.boat && !member.route) continue;
    cells.insert(cells.end(), member.region.begin(), member.region.end());
    member.region.clear();
    if (!member.boat) continue;
    for (const auto* visits : {&member.current, &*member.route}) {
      for (const Visit& visit : *visits) seeds.push_back(visit.position);
    }
    seed_owners.resize(seeds.size(), id);
  }
  const std::vector<int> nearest = nearest_seeds(request.water, survey_.cells(), cells, seeds);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (nearest[i] >= 0) members_[seed_owners[nearest[i]]].region.push_back(cells[i]);
  }
}

/// Stops follow what is left to learn in each region, as far as the boats have range to spare.
void Fleet::share_stops(const MissionGoal& goal) {
  const double freedom = std::clamp(mean_leg_m_ / survey_.spacing_m() - kTightLeg, 0.0, 1.0);
  const double total = stops();
  std::vector<double> wanted(members_.size());
  double total_wanted = 0;
  double range_m = 0;
  for (const std::size_t id : present()) {
    if (members_[id].stops <= 0 && !members_[id].route) continue;
    for (const std::size_t cell : members_[id].region) wanted[id] += demand_[cell];
    total_wanted += wanted[id];
    range_m += members_[id].range_m;
  }
  if (!(total > 0 && total_wanted > 0)) return;
  for (std::size_t id = 0; id < members_.size(); ++id) {
    Member& member = members_[id];
    const double share =
        std::min(wanted[id] / total_wanted, kMaxStopsOverShare * member.range_m / range_m);
    member.stops = std::lerp(member.stops, share * total, freedom);
  }
  scale_stops(goal, total / stops());
}

void Fleet::index_all() {
  by_cell_.assign(survey_.cells().size(), {});
  for (const std::size_t id : present()) {
    for (const std::size_t cell : members_[id].region) by_cell_[cell].push_back(id);
    index_visits(id);
  }
}

void Fleet::index_visits(std::size_t id) {
  const auto index = [&](const Visit& visit) {
    Ids& ids = by_cell_[survey_.cells().at(visit.position)];
    if (std::ranges::count(ids, id) == 0) ids.push_back(id);
  };
  std::ranges::for_each(members_[id].current, index);
  if (members_[id].route) std::ranges::for_each(*members_[id].route, index);
}

std::vector<std::size_t> Fleet::members_in(const CellList& cells) const {
  Ids ids;
  for (const std::size_t cell : cells)
    ids.insert(ids.end(), by_cell_[cell].begin(), by_cell_[cell].end());
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  std::erase_if(ids, [&](std::size_t id) { return !members_[id].boat; });
  return ids;
}

}  // namespace flotilla::horizon
