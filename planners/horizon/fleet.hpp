#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "planners/horizon/regions.hpp"
#include "planners/horizon/survey/survey.hpp"

namespace flotilla::horizon {

/// The coordinator's forecast for one boat.
struct Member {
  std::string name;
  /// Its index in the present request. None once it has left.
  std::optional<std::size_t> boat;
  double range_m = 0;  ///< When it was last seen.
  double stops = 0;    ///< Its share of those that are not yet ordered.
  CellList region;
  std::vector<Visit> current;  ///< The waypoints before it next asks.
  /// Those after. It is drawn up when first needed, and again whenever the region is redrawn.
  std::optional<std::vector<Visit>> route;
  bool is_optimised = false;     ///< Whether the route has been through a decision of its own.
  double pass_stops = HUGE_VAL;  ///< Those of its stops that belong to the present pass.

  void spend(double ordered) {
    stops = std::max(stops - ordered, 0.0);
    pass_stops -= ordered;
    if (pass_stops < 1) pass_stops = HUGE_VAL;  // It does not wait for the others to end the pass.
  }
};

/// The boats that have the same sensors in one part of the water, and its partition among them.
class Fleet {
 public:
  explicit Fleet(std::vector<std::size_t> parameters) : survey_(std::move(parameters)) {}

  /// Notes who has joined and left. `boats` are all its own, as indices into the request. A
  /// newcomer brings `stops_per_m` for its range, or with none what suits it.
  void enrol(const PlanRequest& request, std::span<const std::size_t> boats,
             std::optional<double> stops_per_m);
  [[nodiscard]] double stops() const;
  void scale_stops(const MissionGoal& goal, double factor);
  /// Brings the survey and the partition up to date. Only after `enrol`. True if regions changed.
  bool update(const PlanRequest& request);

  /// The fleets with other sensors in the same water. They are set for each plan.
  [[nodiscard]] std::span<const Fleet* const> companions() const { return companions_; }
  void set_companions(std::vector<const Fleet*> fleets) { companions_ = std::move(fleets); }

  [[nodiscard]] const Survey& survey() const { return survey_; }
  [[nodiscard]] double stops_per_waypoint() const { return stops_per_waypoint_; }
  /// The mean number of waypoints in a route, and the mean leg, at the last partition.
  [[nodiscard]] double mean_waypoints() const { return mean_waypoints_; }
  [[nodiscard]] double mean_leg_m() const { return mean_leg_m_; }

  [[nodiscard]] std::size_t id_of(const std::string& name) const { return ids_.at(name); }
  [[nodiscard]] Member& member(std::size_t id) { return members_[id]; }
  [[nodiscard]] const Member& member(std::size_t id) const { return members_[id]; }
  [[nodiscard]] std::span<const Member> members() const { return members_; }
  /// In order: those that own one of the cells, or are forecast to visit one.
  [[nodiscard]] std::vector<std::size_t> members_in(const CellList& cells) const;
  /// Call when a member's waypoints have changed.
  void index_visits(std::size_t id);
  void retire(std::size_t id);

 private:
  using Ids = std::vector<std::size_t>;

  [[nodiscard]] Ids present() const;
  [[nodiscard]] double planned_waypoints() const;
  [[nodiscard]] Claim claim_of(const PlanRequest& request, std::size_t id) const;
  [[nodiscard]] Ids nearest_members(const PlanRequest& request, Point place) const;
  void assess_demand(const PlanRequest& request);
  void partition_afresh(const PlanRequest& request);
  void repartition_near(const PlanRequest& request, std::size_t changed);
  void divide(const PlanRequest& request, const Ids& ids, CellList cells);
  void follow_routes(const PlanRequest& request);
  void share_stops(const MissionGoal& goal);
  void index_all();

  Survey survey_;
  std::vector<const Fleet*> companions_;
  std::vector<Member> members_;
  std::unordered_map<std::string, std::size_t> ids_;  ///< Of those present. Never iterated.
  Ids changed_;                   ///< Those that have joined or left since the last update.
  std::size_t changes_ = 0;       ///< Since the whole partition was last drawn.
  std::size_t partitioned_ = 0;   ///< The number of boats then.
  std::vector<double> demand_;    ///< By cell: the readings that are still wanted there.
  std::vector<double> workload_;  ///< The same, but more where the way there uses up range.
  std::vector<Ids> by_cell_;      ///< Who owns or visits each cell. Some may no longer do so.
  double stops_per_waypoint_ = 1;
  double pass_share_ = 1;
  double stops_after_pass_ = 0;  ///< With fewer left than this, the next pass begins.
  double mean_waypoints_ = 0;
  double mean_leg_m_ = 0;
};

}  // namespace flotilla::horizon
