#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/mission/disc.hpp"
#include "core/mission/priority.hpp"
#include "core/model/model.hpp"
#include "core/result.hpp"
#include "core/rng.hpp"
#include "core/sample.hpp"
#include "core/task.hpp"
#include "core/water/water_map.hpp"

namespace flotilla {

/// A working boat as the coordinator last heard of it.
struct BoatView {
  std::string name;
  Point position;
  Point home;
  double range_left_m = 0;  ///< The reserve is already taken off; the way home is not.
  double speed_mps = 1;
  double dwell_s = 0;
  std::uint64_t sensors = UINT64_MAX;  ///< Bit i is set if it measures parameter i.
  bool asking = false;                 ///< It needs a task from this plan.
  Task task = {};                      ///< Under way, or just finished if it is asking.
  std::size_t stops_made = 0;          ///< Samples that have arrived from it. The session counts.
  std::uint64_t stuck_sensors =
      0;  ///< Those of `sensors` whose latest reading was screened as stuck.

  [[nodiscard]] bool measures(std::size_t parameter) const {
    return parameter >= 64 || (sensors >> parameter & 1) != 0;
  }
  /// Whether its readings of the parameter can be expected to reach the model.
  [[nodiscard]] bool informs(std::size_t parameter) const {
    return parameter >= 64 || ((sensors & ~stuck_sensors) >> parameter & 1) != 0;
  }
};

/// The least and greatest good reading of a parameter; infinities the wrong way round with none.
struct Extremes {
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
};

/// What a mission asks of any planner.
struct MissionGoal {
  bool must_return = true;
  std::optional<double> threshold = {};   ///< A level of interest, in the parameter's units.
  std::optional<double> duration_s = {};  ///< Mission time at which the boats should be done.
  double stop_spacing_m = 0;              ///< For planners that have no spacing of their own.
  std::size_t focus = 0;  ///< The parameter that the threshold and seeking planners are about.
  std::optional<double> sample_every_m = {};  ///< Boats also read under way, this often.
  /// Planning ends once every parameter's deviation is below this wherever the boats can reach.
  std::optional<double> target_sd = {};
  /// Where boats can ask for tasks. One that ends a task outside must first sail back in.
  std::optional<Disc> radio_reach = {};
  std::vector<PriorityArea> priority_areas = {};  ///< As an operator has marked them.
};

/// An immutable snapshot. The true field is nowhere in it.
struct PlanRequest {
  const WaterMap& water;
  const MissionGoal& goal;
  std::span<const BoatView> boats;  ///< In order of name.
  std::span<const Sample> samples;  ///< In order of arrival; flagged readings are NaN.
  const ModelSource& models;
  const std::string& memory;  ///< What the last plan saved; empty at first.
  double time_s = 0;
  std::optional<int> stops_left = {};       ///< For the fleet, less the stops already under way.
  std::span<const Extremes> extremes = {};  ///< One a parameter.
  /// If the mission is limited to given sites, those that are not yet measured.
  std::span<const Point> sites = {};
  const Workspaces& workspaces = water;

  /// Where the boat may go and stop. It is all of `water`, unless the boat has an area of its own.
  [[nodiscard]] const Workspace& workspace_of(const BoatView& boat) const {
    return workspaces.workspace_of(boat.name);
  }
};

struct Assignment {
  std::size_t boat = 0;  ///< Index into the request's boats.
  Task task;
};

/// A boat's share of the water: all that is nearer to one of its places than to any other boat's.
struct BoatRegion {
  std::string boat;
  Path places;
};

struct Plan {
  std::vector<Assignment> assignments;  ///< One for each asking boat; more if others must change.
  std::string memory = {};              ///< Stored with the tasks, so it survives a restart.
  /// The whole partition, for display, from a planner that has one and has just changed it.
  std::optional<std::vector<BoatRegion>> regions = {};
};

/// Chooses what each available boat does next.
class Planner {
 public:
  virtual ~Planner() = default;

  /// Runs on a worker and keeps no state: progress travels in `Plan::memory`.
  /// It may cache a forecast that it can work out again from any request, as the models do.
  /// Equal sequences of requests and seeds give equal plans. So count work in evaluations, never in
  /// seconds. Routes need only name places: the caller takes each leg round land and cuts it to
  /// range.
  virtual Result<Plan> plan(const PlanRequest& request, Rng& rng) const = 0;
};

}  // namespace flotilla
