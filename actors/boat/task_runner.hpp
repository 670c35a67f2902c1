#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "actors/boat/navigation/navigator.hpp"
#include "actors/boat/sensing/sensor_bank.hpp"
#include "core/behaviour.hpp"
#include "messages/mission/scenario.hpp"

namespace flotilla {

/// The boat's time and place at one step, with what no behaviour may see.
struct Moment {
  double now_s = 0;  ///< On the monotonic clock.
  Situation situation;
  Point sensed_position;  ///< Where a simulated sensor really is.
};

/// Runs the behaviour of the current task for as long as the boat lets it, as its helm.
class TaskRunner final : private Helm {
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

  /// Returns whether it needs a step now.
  bool receive(const std::string& teammate, const pb::TeamReadings& readings);
  /// They are offered after the task is done too, as a teammate may still lack the last.
  void add_team_readings(pb::Heartbeat& heartbeat) const;

  [[nodiscard]] bool done() const { return done_; }
  [[nodiscard]] bool is_open_ended() const { return !done_ && behaviour_->is_open_ended(); }
  /// Why it gave the task up, if the operator should know.
  [[nodiscard]] const std::string& trouble() const { return trouble_; }

 private:
  SteerProgress steer(Point destination) override;
  void halt() override { navigator_.halt(); }
  void measure(const MeasureRequest& request) override;
  [[nodiscard]] bool measuring() const override { return sensors_.measuring(); }

  BehaviourContext context_;
  Navigator& navigator_;
  SensorBank& sensors_;
  std::uint64_t revision_ = 0;
  std::unique_ptr<Behaviour> behaviour_;  ///< Null only if the task is done.
  bool done_ = true;
  std::string trouble_;
  std::optional<Point> checked_destination_;
  const Workspace* checked_workspace_ = nullptr;
  Moment moment_;          ///< Of the latest step.
  Situation measured_in_;  ///< Of the latest measurement,
  pb::Entry entry_;        ///< and its entry, still without values.
};

}  // namespace flotilla
