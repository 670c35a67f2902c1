#pragma once

#include <optional>
#include <string>
#include <vector>

#include "actors/boat/navigator.hpp"
#include "actors/boat/sensor_bank.hpp"
#include "actors/boat/team_member.hpp"
#include "core/task.hpp"
#include "messages/scenario.hpp"

namespace flotilla {

/// The boat's time and place at one step.
struct Moment {
  double now_s = 0;
  double mission_s = 0;
  Point position;
  Point sensed_position;  ///< Where a simulated sensor really is.
  double travelled_m = 0;
  Point team_place = {};  ///< Where its mates would measure it to be.
  double time_scale = 1;
};

/// Carries out one task, for as long as the boat lets it.
class TaskRunner {
 public:
  TaskRunner(std::string boat, const Scenario& scenario, Navigator& navigator, SensorBank& sensors);

  void begin(std::uint64_t revision, const pb::Task& task);
  /// Returns the mission time at which it next needs a step for its own sake.
  double step(const Moment& moment);
  /// Stops for now; the next step carries on.
  void suspend();
  void give_up();
  /// Takes the outcome of its measurement, and returns the journal entry if anything was read.
  std::optional<pb::Entry> measured(const std::vector<double>& values);

  /// Null unless the task is, or was, to follow a contour.
  [[nodiscard]] TeamMember* member() { return member_ ? &*member_ : nullptr; }
  [[nodiscard]] bool done() const { return done_; }
  /// Why it gave the task up, if the operator should know.
  [[nodiscard]] const std::string& trouble() const { return trouble_; }

 private:
  double follow(const FollowRoute& route, const Moment& moment);
  double track(const Moment& moment);
  /// Returns whether the boat has a move to make.
  bool take_step(const Moment& moment);
  double dwell_and_measure(const Moment& moment);
  double sample_under_way(const Moment& moment);
  void measure(const Moment& moment, bool under_way);

  std::string boat_;
  const Scenario& scenario_;
  Navigator& navigator_;
  SensorBank& sensors_;
  std::uint64_t revision_ = 0;
  Task task_;
  bool done_ = true;
  std::size_t waypoint_ = 0;
  std::optional<double> wait_until_s_;
  pb::Entry entry_;  ///< Of the measurement under way.
  double measured_at_m_ = 0;

  std::optional<TeamMember> member_;
  Point team_place_;              ///< At the measurement under way.
  std::optional<Point> read_at_;  ///< The place of its last reading for the team,
  std::optional<Point> goal_;     ///< and that of its next.
  std::string trouble_;
};

}  // namespace flotilla
