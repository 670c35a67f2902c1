#pragma once

#include <optional>
#include <vector>

#include "actors/boat/navigator.hpp"
#include "actors/boat/sensor_bank.hpp"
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
};

/// Carries out one task, for as long as the boat lets it.
class TaskRunner {
 public:
  TaskRunner(const Scenario& scenario, Navigator& navigator, SensorBank& sensors);

  void begin(std::uint64_t revision, const pb::Task& task);
  /// Returns the mission time at which it next needs a step for its own sake.
  double step(const Moment& moment);
  /// Stops for now; the next step carries on.
  void suspend();
  void give_up();
  /// Takes the outcome of its measurement, and returns the journal entry if anything was read.
  std::optional<pb::Entry> measured(const std::vector<double>& values);

  [[nodiscard]] bool done() const { return done_; }

 private:
  double follow(const FollowRoute& route, const Moment& moment);
  double sample_under_way(const Moment& moment);
  void measure(const Moment& moment, bool under_way);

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
};

}  // namespace flotilla
