#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "planners/planning_session.hpp"

namespace flotilla::test {

/// 2 km by 1.2 km, with an island, a peninsula, a keep-out zone and a pond apart from the rest.
std::shared_ptr<const WaterMap> island_lake();

/// Two smooth parameters on `island_lake`.
std::vector<double> true_values(Point position);

PlanningSetup setup_for(Choice planner, bool must_return = true);

/// Moves perfect boats along the routes that a session gives them, and fails the test at any
/// answer that breaks one of the session's promises.
class FleetLoop {
 public:
  struct Boat {
    BoatView view;
    double due_s = 0;  ///< When it reaches its next waypoint, or asks; infinity if it waits.
    Path track = {};
    bool retired = false;
  };

  explicit FleetLoop(PlanningSetup setup);

  /// Launches a boat from the shore, at that angle from the lake's centre.
  BoatView& join(const std::string& name, double angle_rad, double range_m);
  void lose(const std::string& name) { boats.erase(name); }
  /// Opens a new session, which gets only what the store would hold.
  void restart();
  /// Runs until there are that many samples, or until every boat has retired.
  void run(std::size_t until_samples = SIZE_MAX);

  /// Root mean square distance from the largest part's water to the nearest sample.
  [[nodiscard]] double gap_m() const;

  std::map<std::string, Boat> boats;
  std::vector<Sample> samples;
  std::vector<std::string> warnings;
  std::function<std::vector<double>(Point)> field = true_values;
  std::optional<int> most_stops;
  double time_s = 0;

 private:
  void plan();
  void accept(Boat& boat, const Task& task);
  void advance(Boat& boat);

  PlanningSetup setup_;
  std::unique_ptr<PlanningSession> session_;
  std::string memory_;
  std::size_t samples_sent_ = 0;
  std::uint64_t jobs_ = 0;
};

}  // namespace flotilla::test
